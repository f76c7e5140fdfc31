package org.jdapl.tools.pair;

import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.NotificationObject;
import org.jdapl.tools.cli.CommandException;
import org.jspecify.annotations.Nullable;

/**
 * Waits for the next event of a dispatcher, by blocking or by polling. A peer that dies may cause no event at all, so
 * a long wait runs a liveness check at intervals, and a waiter may also have a timeout. One thread uses a waiter.
 */
public final class EventWaiter {
    /** The longest time that a blocked thread goes without a liveness check. */
    public static final Duration CHECK_INTERVAL = Duration.ofMillis(250);

    private final boolean polling;
    private final @Nullable NotificationObject notification;
    private final LivenessCheck liveness;
    private final @Nullable Timeout timeout;
    private long emptyPolls;

    private EventWaiter(
            boolean polling,
            @Nullable NotificationObject notification,
            LivenessCheck liveness,
            @Nullable Timeout timeout) {
        this.polling = polling;
        this.notification = notification;
        this.liveness = liveness;
        this.timeout = timeout;
    }

    /** Returns a waiter that blocks on the dispatcher. */
    public static EventWaiter blocking(LivenessCheck liveness) {
        return new EventWaiter(false, null, liveness, null);
    }

    /** Returns a waiter that busy-polls the dispatcher. */
    public static EventWaiter polling(LivenessCheck liveness) {
        return new EventWaiter(true, null, liveness, null);
    }

    /** Returns a waiter that blocks on a notification object (CNO), and then polls the dispatcher. */
    public static EventWaiter notifiedBy(NotificationObject notification, LivenessCheck liveness) {
        return new EventWaiter(true, notification, liveness, null);
    }

    /**
     * Returns a copy of this waiter that fails each wait after a time.
     *
     * @param message makes the error message from a description of the awaited event
     */
    public EventWaiter withTimeout(Duration limit, UnaryOperator<String> message) {
        return new EventWaiter(polling, notification, liveness, new Timeout(limit.toNanos(), message));
    }

    public Event next(EventDispatcher dispatcher) throws InterruptedException {
        return next(dispatcher, "an event");
    }

    /**
     * Returns the next event, or fails when the liveness check fails or the timeout expires.
     *
     * @param awaited describes the event for the timeout's message
     */
    public Event next(EventDispatcher dispatcher, String awaited) throws InterruptedException {
        long start = timeout == null ? 0 : System.nanoTime();
        for (long spins = 0; ; spins++) {
            if (notification == null || notification.await(CHECK_INTERVAL).isPresent()) {
                // A notification may have been for another dispatcher, so the poll can still find nothing.
                Optional<Event> event = polling ? dispatcher.poll() : dispatcher.await(CHECK_INTERVAL);
                if (event.isPresent()) {
                    return event.get();
                }
                if (polling) {
                    emptyPolls++;
                    if (!SpinWait.pause(spins)) {
                        continue;
                    }
                }
            }
            check(start, awaited);
        }
    }

    /** Waits as {@link #next} does, and hands up to a limit of events to a handler. It allocates nothing, and uses no CNO. */
    public void take(EventDispatcher dispatcher, EventHandler handler, int limit, String awaited)
            throws InterruptedException {
        long start = timeout == null ? 0 : System.nanoTime();
        for (long spins = 0; ; spins++) {
            int taken = polling ? dispatcher.poll(handler, limit) : dispatcher.await(handler, limit, CHECK_INTERVAL);
            if (taken > 0) {
                return;
            }
            if (!polling || SpinWait.pause(spins)) {
                check(start, awaited);
            }
        }
    }

    /** Returns how many polls found nothing since the last call. */
    public long takeEmptyPolls() {
        long count = emptyPolls;
        emptyPolls = 0;
        return count;
    }

    private void check(long start, String awaited) throws InterruptedException {
        liveness.run();
        if (timeout != null && System.nanoTime() - start > timeout.nanos()) {
            throw new CommandException(timeout.message().apply(awaited));
        }
    }

    /** Throws a {@link CommandException} if the awaited event can no longer arrive. */
    @FunctionalInterface
    public interface LivenessCheck {
        /** The check for a wait that only a timeout or an interrupt can end early. */
        LivenessCheck NONE = () -> {};

        void run() throws InterruptedException;
    }

    private record Timeout(long nanos, UnaryOperator<String> message) {}
}
