package org.jdapl.tools.pair;

/**
 * The idle strategy of a busy wait: spin, then spin with a pause hint, then yield. The two sides of a test may have
 * only one CPU between them.
 */
public final class SpinWait {
    /** A reply from another core arrives within this many spins, and a PAUSE instruction would only delay seeing it. */
    private static final int EAGER_SPINS = 64;

    private static final int SPINS_BEFORE_YIELD = 1024;

    private SpinWait() {}

    /**
     * Idles once.
     *
     * @param spins how many times this wait has found nothing
     * @return whether the wait has become long, so that the caller should check that the peer is alive
     */
    public static boolean pause(long spins) {
        if (spins < EAGER_SPINS) {
            return false;
        }
        if (spins < SPINS_BEFORE_YIELD) {
            Thread.onSpinWait();
            return false;
        }
        yieldCpu();
        return true;
    }

    @SuppressWarnings("ThreadPriorityCheck") // The peer may need this very CPU in order to answer.
    private static void yieldCpu() {
        Thread.yield();
    }
}
