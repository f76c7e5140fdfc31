package org.jdapl.internal.openib.card;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** One stop of a QP, from the transition to the error state until the device has completed all its work requests. */
public final class QpFlush {
    /** A device flushes within microseconds, unless it has failed. */
    public static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** How long a QP on an SRQ waits for {@code IBV_EVENT_QP_LAST_WQE_REACHED}, which older Soft-RoCE never raises. */
    static final long LAST_WQE_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** What to do once, when the flush is over. */
    public interface Ending {
        void run(boolean drained);
    }

    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private final long start;
    private final BooleanSupplier lastWqeReached;
    private final BooleanSupplier drain;
    private final Ending ending;

    @GuardedBy("this")
    private boolean ended;

    /** @param drain polls once, and tells whether all work requests have completed */
    public QpFlush(long start, BooleanSupplier lastWqeReached, BooleanSupplier drain, Ending ending) {
        this.start = start;
        this.lastWqeReached = lastWqeReached;
        this.drain = drain;
        this.ending = ending;
    }

    public CompletableFuture<Void> done() {
        return done;
    }

    /** Ends the flush if it is over or its deadline has passed, and tells whether it has ended. This does not wait. */
    public boolean tryEnd(long now) {
        if (!advance(now - start)) {
            return false;
        }
        done.complete(null);
        return true;
    }

    private synchronized boolean advance(long elapsed) {
        if (!ended && (lastWqeReached.getAsBoolean() || elapsed >= LAST_WQE_TIMEOUT_NANOS)) {
            boolean drained = drain.getAsBoolean();
            if (drained || elapsed >= TIMEOUT_NANOS) {
                ended = true;
                ending.run(drained);
            }
        }
        return ended;
    }
}
