package org.jdapl.messaging;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jdapl.internal.common.os.Backoff;
import org.jspecify.annotations.Nullable;

/**
 * The lock of a messenger's state. It is not reentrant, and only the leader ever waits for it, so it needs no queue. Unlike
 * the JDK's locks it allocates nothing, and so works while the heap is full.
 */
final class LoopLock {
    private static final int SPINS = 1000;
    private static final long PARK_NANOS = TimeUnit.MICROSECONDS.toNanos(20);

    private final AtomicReference<@Nullable Thread> holder = new AtomicReference<>();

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
        holder.setRelease(null);
    }

    boolean isHeldByCurrentThread() {
        return holder.getOpaque() == Thread.currentThread();
    }

    private boolean tryAcquire() {
        return holder.get() == null && holder.compareAndSet(null, Thread.currentThread());
    }
}
