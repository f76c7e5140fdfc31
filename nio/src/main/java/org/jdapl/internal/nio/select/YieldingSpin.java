package org.jdapl.internal.nio.select;

import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.concurrent.AdaptiveSpin;

/**
 * Spins so that it costs other threads little: after a moment, it offers its CPU between two looks. If the peer shares that
 * CPU, this is also the cheapest way to let it answer. But a thread that never sleeps, such as the JIT compiler, would keep
 * the CPU for milliseconds. Beside one, this spins without yielding, or not at all. One thread at a time uses an instance.
 */
final class YieldingSpin {
    private static final boolean ONE_CPU = Runtime.getRuntime().availableProcessors() == 1;

    /** A peer that is running mostly answers within this time. */
    private static final long BUSY_NANOS = Long.getLong("x.busy", 10_000);

    /** A yield that returns sooner has found no other thread. */
    private static final long IDLE_YIELD_NANOS = 2000;

    private static final long LONG_YIELD_NANOS = TimeUnit.MICROSECONDS.toNanos(Long.getLong("x.long", 500));

    /** After a long yield there is none for a multiple of its length, which doubles each time up to 2 to this power. */
    private static final int MAX_DOUBLINGS = 6;

    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** So many short yields in a row undo one doubling. */
    private static final int YIELDS_PER_HALVING = 64;

    private final AdaptiveSpin withYields;
    private final AdaptiveSpin withoutYields;
    private AdaptiveSpin current;
    private long start;
    private long allowed;
    private long pauseEnd = System.nanoTime();
    private int doublings;
    private int shortYields;
    private boolean cpuIsShared = ONE_CPU;

    YieldingSpin(long limitNanos) {
        withYields = new AdaptiveSpin(limitNanos);
        withoutYields = AdaptiveSpin.ifMultiprocessor(Boolean.getBoolean("x.nobusy") ? 0 : limitNanos);
        current = withYields;
    }

    /** Tells whether the wait that begins now should spin. */
    boolean begin(long now) {
        start = now;
        current = now - pauseEnd < 0 ? withoutYields : withYields;
        allowed = current.begin();
        return allowed > 0;
    }

    /** Waits until the next look. Returns false if the caller should sleep instead. */
    boolean pause(long now) {
        if (now - start >= allowed) {
            current.failed(allowed);
            return false;
        }
        if (current == withoutYields || (!cpuIsShared && now - start < BUSY_NANOS)) {
            Thread.onSpinWait();
        } else {
            yieldCpu(now);
        }
        return true;
    }

    void succeeded() {
        current.succeeded(start, allowed);
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on it.
    private void yieldCpu(long now) {
        Thread.yield();
        long length = System.nanoTime() - now;
        cpuIsShared = ONE_CPU || length >= IDLE_YIELD_NANOS;
        if (length >= LONG_YIELD_NANOS) {
            doublings = Math.min(MAX_DOUBLINGS, doublings + 1);
            shortYields = 0;
            pauseEnd = now + length + Math.min(LONGEST_PAUSE_NANOS, length << doublings);
        } else if (doublings > 0 && ++shortYields == YIELDS_PER_HALVING) {
            shortYields = 0;
            doublings--;
        }
    }
}
