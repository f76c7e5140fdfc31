package org.jdapl.tools.perf.workload;

/**
 * The measurement that the client asks for.
 *
 * @param largestSize the size of the longest transfer
 * @param idle how many more connections share the dispatcher
 */
public record PerfConfig(TestKind test, int largestSize, int idle, boolean blocking, boolean verify) {
    public static final int MAX_IDLE = 100_000;

    private static final int MAX_VERIFIED_BYTES = 64 << 20;

    /** Returns the number of slots in each buffer, which is a power of two. A slot holds one transfer. */
    int slots() {
        return verify
                ? Integer.highestOneBit(Math.max(1, Math.min(Buffers.WINDOW, MAX_VERIFIED_BYTES / slotBytes())))
                : 1;
    }

    int slotBytes() {
        return Math.max(1, largestSize);
    }

    /** Returns the maximum number of steps in a pass. With {@code --verify}, no transfer may overwrite another. */
    public long maxStepsPerPass() {
        return verify ? slots() : Long.MAX_VALUE;
    }
}
