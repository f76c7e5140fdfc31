package org.jdapl.messaging;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jdapl.internal.common.os.Backoff;

/**
 * The lock of a messenger's state. It is not reentrant, and only the leader ever waits for it, so it needs no queue. Unlike
 * the JDK's locks it stores no reference, which would cost a barrier of the collector, and it allocates nothing.
 */
final class LoopLock {
    private static final int SPINS = 1000;
    private static final long PARK_NANOS = TimeUnit.MICROSECONDS.toNanos(20);

    /** The id of the holder, or 0. */
    private final AtomicLong holder = new AtomicLong();

    private volatile boolean leaderWaits;

    /** Fails while the leader waits, which a stream of sends would otherwise starve. */
    boolean tryLock() {
        return !leaderWaits && tryAcquire();
    }

    /** Only the leader calls this. */
    void lock() {
        if (!tryAcquire()) {
            leaderWaits = true;
            for (long attempt = 0; !tryAcquire(); attempt++) {
                if (attempt < SPINS) {
                    Thread.onSpinWait();
                } else {
                    Backoff.park(this, PARK_NANOS);
                }
            }
            leaderWaits = false;
        }
    }

    void unlock() {
        assert isHeldByCurrentThread();
        holder.setRelease(0);
    }

    boolean isHeldByCurrentThread() {
        return holder.getOpaque() == currentId();
    }

    private boolean tryAcquire() {
        return holder.get() == 0 && holder.compareAndSet(0, currentId());
    }

    @SuppressWarnings("deprecation") // Java 17 has no threadId.
    static long currentId() {
        return Thread.currentThread().getId();
    }
}
