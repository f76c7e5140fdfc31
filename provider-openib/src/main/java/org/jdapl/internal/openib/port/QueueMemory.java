package org.jdapl.internal.openib.port;

import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.openib.card.CardLimits;

/**
 * Estimates the bytes that a card's queues take of a process's locked memory. No verb reports them, so these are the
 * sizes of mlx5, which has the largest entries of the cards in wide use.
 */
public final class QueueMemory {
    private static final int COMPLETION_BYTES = 64;
    private static final int SEGMENT_BYTES = 16;
    private static final int REQUEST_HEADER_BYTES = 192;

    /** Room for the usual inline data, which takes the place of segments. */
    private static final int MIN_REQUEST_BYTES = 320;

    private QueueMemory() {}

    public static long ofQueuePair(QueuePairSpec spec) {
        long request = Math.max(
                MIN_REQUEST_BYTES,
                REQUEST_HEADER_BYTES + SEGMENT_BYTES * spec.requests().maxSegments());
        long sends = powerOfTwo((spec.requests().capacity() + CardLimits.SPARE_SEND_SLOTS) * request);
        long receives = spec.srq() != null
                ? 0
                : powerOfTwo(spec.receives().depth())
                        * powerOfTwo((long) SEGMENT_BYTES * spec.receives().maxSegments());
        return inPages(sends + receives);
    }

    /** The library of mlx5 doubles the entries, and puts a link the size of a segment before each. */
    public static long ofSrq(int entries, int segments) {
        return inPages(powerOfTwo(2L * entries + 1) * powerOfTwo(SEGMENT_BYTES * (segments + 1L)));
    }

    public static long ofCompletionQueue(int entries) {
        return inPages(powerOfTwo(entries + 1L) * COMPLETION_BYTES);
    }

    private static long powerOfTwo(long atLeast) {
        return Long.highestOneBit(2 * atLeast - 1);
    }

    private static long inPages(long bytes) {
        long page = Mapping.pageSize();
        return (bytes + page - 1) / page * page;
    }
}
