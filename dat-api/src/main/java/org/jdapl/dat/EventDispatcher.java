package org.jdapl.dat;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jdapl.internal.value.Durations;

/**
 * A queue of {@linkplain Event events} from endpoints and service points (C's event dispatcher, EVD). Take events with
 * {@code poll}, which never blocks, or wait for them with {@code await} or {@link #expect}. A wait first spins (polls
 * in a loop) for a short time, and then sleeps in the kernel.
 *
 * <p>Any number of threads may poll a dispatcher, but only one thread at a time may wait on it. While a thread waits,
 * other waits and polls throw {@code INVALID_STATE}.
 *
 * <p>Closing a dispatcher ({@code dat_evd_free}) closes the endpoints and service points that use it, and rejects the
 * connection requests that are still queued. A wait that is in progress throws {@code ABORT}.
 */
public interface EventDispatcher extends DatObject {
    /** Returns the adapter that this dispatcher belongs to ({@code dat_evd_query}). */
    InterfaceAdapter adapter();

    /**
     * Returns the most connection requests that may wait in this dispatcher, towards which other events do not count.
     * A software event is refused once this many events of any kind are queued. The capacity is also the largest
     * threshold that {@link #await(int, Duration)} accepts.
     *
     * <p>Completions and connection events are never dropped, even beyond the capacity, because the queue depths of the
     * endpoints already limit their number.
     */
    int capacity();

    /** Takes the next event, if there is one, without waiting ({@code dat_evd_dequeue}). */
    Optional<Event> poll();

    /**
     * Passes the queued events to a handler, without waiting or allocating.
     *
     * <p>If the handler throws, the exception reaches the caller. The event that was being handled counts as taken, and
     * later events stay queued. If the handler closes this dispatcher, the handler still gets the events that are
     * queued by then, up to the limit.
     *
     * @param limit the maximum number of events to take; at least 1
     * @return how many events were taken
     */
    int poll(EventHandler handler, int limit);

    /** Waits for the next event and takes it. The result is empty after the timeout or a {@link #wakeUp}. */
    default Optional<Event> await(Duration timeout) throws InterruptedException {
        return await(1, timeout);
    }

    /**
     * Waits until {@code threshold} events are queued, and then takes the first event ({@code dat_evd_wait}). After the
     * timeout or a {@link #wakeUp}, the call takes no event and the result is empty. With a zero timeout the call polls
     * once. A timeout of a century or more never expires.
     *
     * <p>Two kinds of completion do not wake a waiting thread: those of {@link CompletionFlags#UNSIGNALLED} operations,
     * and those of unsolicited messages with {@link EndpointOptions#solicitedWait}. A wait does take such a completion
     * if it is already queued when the wait begins. While an endpoint can queue such completions on this dispatcher, a
     * threshold above 1 throws {@code INVALID_STATE}.
     */
    Optional<Event> await(int threshold, Duration timeout) throws InterruptedException;

    /**
     * Waits for an event, and then passes events to a handler as {@link #poll(EventHandler, int)} does. This method
     * allocates nothing.
     *
     * @return how many events were taken, which is 0 after the timeout or a {@link #wakeUp}
     */
    int await(EventHandler handler, int limit, Duration timeout) throws InterruptedException;

    /**
     * Waits for the next event, takes it, and checks that it has the expected type. This method suits a program that
     * knows which event comes next.
     *
     * @throws UnexpectedEventException if the event has another type, or is a completion that failed. The exception
     *     holds the event
     * @throws DatException {@code TIMEOUT_EXPIRED} if no event has arrived by the timeout or a {@link #wakeUp}
     */
    default Event expect(EventType type, Duration timeout) throws InterruptedException {
        Objects.requireNonNull(type, "type");
        Event event = await(timeout)
                .orElseThrow(() -> new DatException(
                        ReturnType.TIMEOUT_EXPIRED,
                        this + " had no " + type + " within " + Durations.seconds(timeout)));
        if (event.type() != type || (type == EventType.COMPLETION && event.status() != CompletionStatus.SUCCESS)) {
            throw new UnexpectedEventException(type, event);
        }
        return event;
    }

    /** Returns how many events can be taken now. */
    int size();

    /**
     * Makes the current wait return as if it had timed out. If no thread is waiting, the call applies to the next wait
     * that finds too few events. This method never throws.
     */
    void wakeUp();

    /**
     * Queues a {@link EventType#SOFTWARE} event with the given cookie, without allocating ({@code dat_evd_post_se}).
     * Use a software event to pass a notification of your own to the thread that reads this dispatcher.
     *
     * @throws DatException {@code QUEUE_FULL} if the dispatcher is at its capacity
     */
    default void postSoftwareEvent(long cookie) {
        if (!tryPostSoftwareEvent(cookie)) {
            throw new DatException(
                    ReturnType.QUEUE_FULL,
                    this + " is at its capacity of " + capacity() + " events; take events from the dispatcher,"
                            + " resize it, or use tryPostSoftwareEvent, which returns false instead of throwing");
        }
    }

    /** Queues a software event, or returns false if the dispatcher is at its capacity. */
    boolean tryPostSoftwareEvent(long cookie);

    /**
     * Changes the capacity, and keeps all queued events ({@code dat_evd_resize}).
     *
     * @throws DatException {@code INVALID_STATE} if a thread is waiting, or if the call would shrink the capacity below
     *     the number of queued events
     */
    void resize(int capacity);

    /**
     * Sets whether threads may wait on this dispatcher ({@code dat_evd_clear_unwaitable},
     * {@code dat_evd_set_unwaitable}). With false, the current wait and all later waits throw {@code INVALID_STATE}.
     * Events still arrive, and can be polled.
     */
    void setWaitable(boolean waitable);

    /**
     * Sets the longest time that a wait spins before it sleeps. With {@link Duration#ZERO}, waits never spin, which
     * leaves the CPU to other threads. The default is the setting {@code JDAPL_SPIN_MICROS}.
     *
     * <p>Regardless of the limit, waits mostly skip the spin while recent spins have found no event. A provider that
     * never spins ignores this call.
     */
    default void setSpinLimit(Duration limit) {
        Objects.requireNonNull(limit, "limit");
    }

    /** Tells whether waits are allowed. The default is true. */
    boolean isWaitable();

    /**
     * Sets whether this dispatcher's events trigger its notification object ({@code dat_evd_enable},
     * {@code dat_evd_disable}). Waits and polls are not affected. Events that arrived while the dispatcher was disabled
     * trigger the notification object when the dispatcher is enabled.
     */
    void setEnabled(boolean enabled);

    /** Tells whether this dispatcher triggers its notification object. The default is true. */
    boolean isEnabled();

    /** Returns the notification object that this dispatcher is attached to ({@code dat_evd_query}). */
    Optional<NotificationObject> notificationObject();

    /**
     * Returns this dispatcher's counters, including those of the operations that complete on it, even after it is
     * closed.
     */
    Counters counters();
}
