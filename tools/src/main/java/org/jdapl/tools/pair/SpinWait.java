package org.jdapl.tools.pair;

/** Paces a busy wait, whose two sides may have only one CPU between them. */
public final class SpinWait {
    /** An answer from another core comes within these, and a PAUSE would only delay seeing it. */
    private static final int EAGER_SPINS = 64;

    private static final int SPINS_BEFORE_YIELD = 1024;

    private SpinWait() {}

    /**
     * Lets a moment pass.
     *
     * @param spins how often this wait has come up empty
     * @return whether the wait has grown long, so that the caller should make sure that it can still end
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
