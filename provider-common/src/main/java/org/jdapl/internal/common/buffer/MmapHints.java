package org.jdapl.internal.common.buffer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Suggests addresses for regions that lie end to end, away from all other mappings. The kernel can then merge the
 * anonymous pages of closed regions into one mapping, however long the collector takes to unmap them. Scattered among
 * other mappings, each closed region would count against {@code vm.max_map_count}.
 */
final class MmapHints {
    private static final long SPAN = 1L << 43;

    /**
     * This is far below where Linux places mappings by itself. If a suggested address is taken or does not exist, Linux
     * picks another.
     */
    private static final long START = 2 * SPAN + (ThreadLocalRandom.current().nextLong(SPAN) & -(1L << 21));

    @GuardedBy("MmapHints.class")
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
