package org.jdapl.internal.common.buffer;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Suggests where to map regions: end to end, away from all else. The kernel then merges those that are retired, however long the collector
 * stays away. Among other mappings they would have gaps between them, and each stretch would count as a mapping.
 */
final class MmapHints {
    private static final long SPAN = 1L << 43;

    /** Far below where Linux puts mappings by itself. Where an address is taken or does not exist, it picks another. */
    private static final long START = 2 * SPAN + (ThreadLocalRandom.current().nextLong(SPAN) & -(1L << 21));

    private static long used;

    private MmapHints() {}

    /** Returns an address, or 0 for no suggestion. */
    static synchronized long suggest(long length) {
        if (length > SPAN / 8) {
            return 0;
        }
        long pages = (length + Mapping.pageSize() - 1) & -Mapping.pageSize();
        long offset = used + pages > SPAN ? 0 : used;
        used = offset + pages;
        return START + offset;
    }
}
