package org.jdapl.internal.nio.select;

import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.concurrent.AdaptiveSpin;

/**
 * Spins so that it costs other threads little: after a moment, it offers its CPU between two looks. If the peer shares that
 * CPU, this is also the cheapest way to let it answer. One thread at a time uses an instance.
 */
final class YieldingSpin {
    private static final boolean ONE_CPU = Runtime.getRuntime().availableProcessors() == 1;

    /** About the time in which a peer that is running answers. */
    private static final long BUSY_NANOS = Long.getLong("x.busy", 3000);

    /** A yield that takes this long has given the CPU to a thread that keeps it, which a wake-up would have preempted. */
    private static final long LONG_YIELD_NANOS = TimeUnit.MICROSECONDS.toNanos(Long.getLong("x.long", 500));

    /** After such a yield, waits sleep at once for so many times its length. */
    private static final int PAUSE_FACTOR = Integer.getInteger("x.factor", 20);

    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** A yield that returns sooner has found no other thread. */
    private static final long IDLE_YIELD_NANOS = 2000;

    private final AdaptiveSpin adaptive;
    private long start;
    private long allowed;
    private long pauseEnd = System.nanoTime();
    private boolean cpuIsShared = ONE_CPU;

    YieldingSpin(long limitNanos) {
        adaptive = new AdaptiveSpin(limitNanos);
    }

    /** Tells whether the wait that begins now should spin. */
    boolean begin(long now) {
        start = now;
        allowed = now - pauseEnd < 0 ? 0 : adaptive.begin();
        return allowed > 0;
    }

    /** Waits until the next look. Returns false if the caller should sleep instead. */
    boolean pause(long now) {
        if (now - start >= allowed) {
            adaptive.failed(allowed);
            return false;
        }
        if (!cpuIsShared && now - start < BUSY_NANOS) {
            Thread.onSpinWait();
            return true;
        }
        yieldCpu();
        long after = System.nanoTime();
        cpuIsShared = ONE_CPU || after - now >= IDLE_YIELD_NANOS;
        if (after - now >= LONG_YIELD_NANOS) {
            pauseEnd = after + Math.min(LONGEST_PAUSE_NANOS, PAUSE_FACTOR * (after - now));
        }
        return true;
    }

    void succeeded() {
        adaptive.succeeded(start, allowed);
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on it.
    private static void yieldCpu() {
        Thread.yield();
    }
}
