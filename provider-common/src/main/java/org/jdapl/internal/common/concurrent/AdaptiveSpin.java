package org.jdapl.internal.common.concurrent;

/**
 * Decides whether a wait spins before it sleeps. A spin saves the cost of a wake-up, but if the peer needs this CPU, the
 * spin only delays the answer. So after a few spins in a row that found nothing, waits sleep at once, and only an
 * occasional one tries a spin again. Threads may share an instance: a race changes only which wait spins.
 */
public final class AdaptiveSpin {
    /** A pause between two bursts costs one failure, which must not slow down the next burst. */
    private static final int FREE_FAILURES = 2;

    /** At least one wait in 2 to this power spins. */
    private static final int MAX_DOUBLINGS = 7;

    private volatile long limitNanos;
    private int failures;
    private int skips;

    public AdaptiveSpin(long limitNanos) {
        this.limitNanos = limitNanos;
    }

    /** Returns a spin for a thread of the library. With one CPU, it never spins. */
    public static AdaptiveSpin ifMultiprocessor(long limitNanos) {
        return new AdaptiveSpin(Runtime.getRuntime().availableProcessors() > 1 ? limitNanos : 0);
    }

    public void setLimit(long nanos) {
        limitNanos = nanos;
    }

    /** Returns how long the caller, which has just found no work, should spin. The result may be 0. */
    public long begin() {
        if (skips > 0) {
            skips--;
            return 0;
        }
        return limitNanos;
    }

    /**
     * Records that work has arrived during a spin. Work that is found late does not count, because the thread has then
     * lost its CPU meanwhile.
     *
     * @param start the value of {@link System#nanoTime} when the spin began
     * @param allowedNanos what {@link #begin} returned, or at most 0 if there was no spin
     */
    public void succeeded(long start, long allowedNanos) {
        if (failures > 0 && allowedNanos > 0 && System.nanoTime() - start < allowedNanos) {
            failures = 0;
        }
    }

    /** Records that a spin has used the time that {@link #begin} allowed, or all of its wait, and has found no work. */
    public void failed(long allowedNanos) {
        if (allowedNanos > 0) {
            int count = Math.min(failures + 1, FREE_FAILURES + MAX_DOUBLINGS);
            failures = count;
            skips = (1 << Math.max(0, count - FREE_FAILURES)) - 1;
        }
    }
}
