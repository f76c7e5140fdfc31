package org.jdapl.dat;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/**
 * A queue of events (C's EVD). Any number of threads may poll it, or one may wait on it: while a thread waits, other
 * waits and polls fail with {@code INVALID_STATE}. A wait spins briefly, then sleeps in the kernel.
 *
 * <p>Closing it ({@code dat_evd_free}) closes the endpoints and service points that use it, rejects the connection
 * requests still in it, and ends a wait with {@code ABORT}.
 */
public interface EventDispatcher extends DatObject {
    /** Returns the adapter that this dispatcher belongs to ({@code dat_evd_query}). */
    InterfaceAdapter adapter();

    /**
     * Returns the largest threshold of a wait, and the number of queued events at which further connection requests and software events are
     * refused. Completions and connection events are never dropped: the depths of the endpoints bound them.
     */
    int capacity();

    /** Takes the next event, if there is one, without waiting ({@code dat_evd_dequeue}). */
    Optional<Event> poll();

    /**
     * Hands events to a handler, without waiting or allocating. If the handler throws, its event counts as taken, the
     * later ones stay queued, and the exception reaches the caller. If it closes this dispatcher, it still gets the events that are queued by then, up to the limit.
     *
     * @param limit the most events to take; at least 1
     * @return how many were taken
     */
    int poll(EventHandler handler, int limit);

    /** Waits for the next event and takes it. Empty after the timeout or a {@link #wakeUp}. */
    default Optional<Event> await(Duration timeout) throws InterruptedException {
        return await(1, timeout);
    }

    /**
     * Waits until {@code threshold} events are queued, then takes the first ({@code dat_evd_wait}). After the timeout
     * or a {@link #wakeUp} it takes none. A zero timeout polls once. A timeout of a century or more never expires.
     *
     * <p>Unsignalled and unsolicited completions end no wait, though a wait that begins with one queued takes it. While
     * an endpoint can queue such completions here, a threshold above 1 is {@code INVALID_STATE}.
     */
    Optional<Event> await(int threshold, Duration timeout) throws InterruptedException;

    /**
     * Waits for an event, then polls, without allocating.
     *
     * @return how many events were taken: 0 after the timeout or a {@link #wakeUp}
     */
    int await(EventHandler handler, int limit, Duration timeout) throws InterruptedException;

    /**
     * Waits for the next event and takes it, for a program that knows what must come.
     *
     * @throws UnexpectedEventException with the event, if it is of another type or a completion that failed
     * @throws DatException {@code TIMEOUT_EXPIRED} if there is none after the timeout or a {@link #wakeUp}
     */
    default Event expect(EventType type, Duration timeout) throws InterruptedException {
        Objects.requireNonNull(type, "type");
        Event event = await(timeout)
                .orElseThrow(() ->
                        new DatException(ReturnType.TIMEOUT_EXPIRED, this + " had no " + type + " within " + timeout));
        if (event.type() != type || (type == EventType.COMPLETION && event.status() != CompletionStatus.SUCCESS)) {
            throw new UnexpectedEventException(type, event);
        }
        return event;
    }

    /** Returns how many events can be taken now. */
    int size();

    /** Ends the current wait, or else the next wait that finds too few events, as a timeout would. Never throws. */
    void wakeUp();

    /**
     * Queues a {@link EventType#SOFTWARE} event, without allocating ({@code dat_evd_post_se}).
     *
     * @throws DatException {@code QUEUE_FULL} if the dispatcher is at its capacity
     */
    default void postSoftwareEvent(long cookie) {
        if (!tryPostSoftwareEvent(cookie)) {
            throw new DatException(
                    ReturnType.QUEUE_FULL,
                    this + " is at its capacity of " + capacity() + " events; take some, resize it, or use tryPost");
        }
    }

    /** Queues a software event unless the dispatcher is at its capacity. */
    boolean tryPostSoftwareEvent(long cookie);

    /**
     * Changes the capacity, and loses no event ({@code dat_evd_resize}).
     *
     * @throws DatException {@code INVALID_STATE} if a thread is waiting, or it would shrink below what is queued
     */
    void resize(int capacity);

    /**
     * Allows waits, or ends the current one and refuses new ones with {@code INVALID_STATE} ({@code
     * dat_evd_clear_unwaitable}, {@code dat_evd_set_unwaitable}). Events still arrive, and can be polled.
     */
    void setWaitable(boolean waitable);

    /**
     * Sets the longest time that a wait spins before it sleeps. With {@link Duration#ZERO}, waits never spin, which suits a
     * thread that has other uses for its CPU. The default is the setting {@code JDAPL_SPIN_MICROS}. Whatever the limit,
     * waits stop spinning while their spins find nothing. A provider that never spins ignores this call.
     */
    default void setSpinLimit(Duration limit) {
        Objects.requireNonNull(limit, "limit");
    }

    /** Tells whether waits are allowed, which is the default. */
    boolean isWaitable();

    /**
     * Sets whether this dispatcher's events trigger its notification object ({@code dat_evd_enable},
     * {@code dat_evd_disable}). Waits and polls are not affected. Events that arrived while the dispatcher was disabled
     * trigger the notification object when the dispatcher is enabled.
     */
    void setEnabled(boolean enabled);

    /** Tells whether this dispatcher triggers its notification object, which is the default. */
    boolean isEnabled();

    /** Returns the notification object that this dispatcher is attached to ({@code dat_evd_query}). */
    Optional<NotificationObject> notificationObject();

    /**
     * Returns this dispatcher's counters, including those of the operations that complete on it, even after it is
     * closed.
     */
    Counters counters();
}
