package org.jdapl.internal.nio.select;

import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.concurrent.AdaptiveSpin;

/**
 * Spins so that it costs other threads little, by offering its CPU between two looks. If the peer shares that CPU, this is also
 * the cheapest way to let it answer. But a thread that never sleeps, such as the JIT compiler, keeps the CPU for milliseconds.
 * Beside one, this spins without yielding if the peer answers quickly, and otherwise not at all.
 *
 * <p>One thread at a time uses an instance.
 */
final class YieldingSpin {
    /** A peer that is spinning too answers within this time, unless it has real work to do. */
    private static final long QUICK_NANOS = TimeUnit.MICROSECONDS.toNanos(10);

    /** A yield that returns sooner has found no other thread. */
    private static final long IDLE_YIELD_NANOS = TimeUnit.MICROSECONDS.toNanos(2);

    private static final long LONG_YIELD_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    /** After a long yield there is none for a multiple of its length, which doubles each time up to 2 to this power. */
    private static final int MAX_DOUBLINGS = 6;

    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** So many short yields in a row undo one doubling. */
    private static final int YIELDS_PER_HALVING = 64;

    /** By how many the slow answers may outnumber the quick ones. A peer that sleeps tries a spin well before that. */
    private static final int MAX_SLOW_ANSWERS = 256;

    private static final long BUSY_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final AdaptiveSpin yielding;
    private final AdaptiveSpin busy;
    private AdaptiveSpin current;
    private long start;
    private long allowed;
    private boolean lastWasQuick;

    private long yieldsPausedUntil = System.nanoTime();
    private int doublings;
    private int shortYields;
    private boolean cpuIsShared;

    private long busyPausedUntil = yieldsPausedUntil;
    private int slowAnswers;

    YieldingSpin(long limitNanos) {
        yielding = new AdaptiveSpin(limitNanos);
        busy = AdaptiveSpin.ifMultiprocessor(limitNanos);
        current = yielding;
    }

    /** Tells whether the wait that begins now should spin. */
    boolean begin(long now) {
        start = now;
        current = now - yieldsPausedUntil < 0 ? busy : yielding;
        allowed = current == busy && now - busyPausedUntil < 0 ? 0 : current.begin();
        return allowed > 0;
    }

    /** Waits until the next look. Returns false if the caller should sleep instead. */
    boolean pause(long now) {
        if (now - start >= allowed) {
            current.failed(allowed);
            answered(now, false);
            return false;
        }
        if (current == busy || (lastWasQuick && !cpuIsShared && now - start < QUICK_NANOS)) {
            Thread.onSpinWait();
        } else {
            yieldCpu(now);
        }
        return true;
    }

    /** Records that a look has found work. The argument is what the last pause was given. */
    void succeeded(long now) {
        current.succeeded(start, allowed);
        answered(now, now - start < QUICK_NANOS);
    }

    private void answered(long now, boolean quickly) {
        lastWasQuick = quickly;
        if (quickly) {
            slowAnswers = Math.max(0, slowAnswers - 1);
        } else if (current == busy && ++slowAnswers == MAX_SLOW_ANSWERS) {
            slowAnswers = 0;
            busyPausedUntil = now + BUSY_PAUSE_NANOS;
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on it.
    private void yieldCpu(long now) {
        Thread.yield();
        long length = System.nanoTime() - now;
        cpuIsShared = length >= IDLE_YIELD_NANOS;
        if (length >= LONG_YIELD_NANOS) {
            doublings = Math.min(MAX_DOUBLINGS, doublings + 1);
            shortYields = 0;
            yieldsPausedUntil = now + length + Math.min(LONGEST_PAUSE_NANOS, length << doublings);
        } else if (doublings > 0 && ++shortYields == YIELDS_PER_HALVING) {
            shortYields = 0;
            doublings--;
        }
    }
}
