package org.jdapl.internal.common.buffer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jdapl.internal.common.buffer.RangeSet.Range;
import org.jdapl.internal.common.os.Libc;

/**
 * The anonymous memory of open and closed regions. The kernel merges neighbouring ranges into one mapping, so unmapping
 * a range between two others adds a mapping. While the process has many, such a range waits until a neighbour is
 * unmapped.
 */
final class AnonymousRanges {
    @GuardedBy("AnonymousRanges.class")
    private static final RangeSet MAPPED = new RangeSet();

    @GuardedBy("AnonymousRanges.class")
    private static final RangeSet UNUSED = new RangeSet();

    private AnonymousRanges() {}

    static synchronized void add(Range range) {
        MAPPED.add(range);
    }

    /** Unmaps a range whose pages have been dropped, now or later. */
    static synchronized void unmap(Range range) {
        Range unused = UNUSED.add(range);
        if (!MAPPED.contains(unused.start() - 1) || !MAPPED.contains(unused.end()) || MappingQuota.tryToSplit()) {
            UNUSED.remove(unused);
            MAPPED.remove(unused);
            Libc.get().munmap(unused.start(), unused.end() - unused.start());
        }
    }
}
