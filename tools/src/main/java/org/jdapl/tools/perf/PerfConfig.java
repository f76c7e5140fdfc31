package org.jdapl.tools.perf;

import org.jdapl.tools.perf.workload.Buffers;

/**
 * What the client wants measured.
 *
 * @param largestSize that of the longest transfer
 * @param idle how many more connections share the dispatcher
 */
public record PerfConfig(TestKind test, int largestSize, int idle, boolean blocking, boolean verify) {
    static final int MAX_IDLE = 100_000;

    private static final int MAX_VERIFIED_BYTES = 64 << 20;

    /** Returns how many transfers have a place of their own in each buffer, which is a power of two. */
    public int slots() {
        return verify
                ? Integer.highestOneBit(Math.max(1, Math.min(Buffers.WINDOW, MAX_VERIFIED_BYTES / slotBytes())))
                : 1;
    }

    public int slotBytes() {
        return Math.max(1, largestSize);
    }

    /** Returns the most steps in a pass. To be verified, no transfer may overwrite another. */
    long longestPass() {
        return verify ? slots() : Long.MAX_VALUE;
    }
}
