package org.jdapl.tests.differential;

import java.util.BitSet;
import java.util.Optional;
import java.util.zip.CRC32;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.Contents;

/**
 * A region with seeded contents. The area keeps operations apart, since the outcome of overlapping ones is not defined.
 */
final class Area {
    final LocalMemoryRegion region;
    final RemoteRegion remote;
    final int length;

    private final String name;
    private final BitSet claimed = new BitSet();

    Area(String name, LocalMemoryRegion region, SeededRandom random) {
        this.name = name;
        this.region = region;
        remote = region.remote();
        length = (int) region.length();
        Contents.write(region, 0, length, random.word());
    }

    Range whole() {
        return new Range(this, 0, length);
    }

    /** Claims free bytes within a range: as many as are wanted, or fewer if it is crowded. */
    Range claim(Range within, int wanted, SeededRandom random) {
        for (int size = Math.min(wanted, within.length()); ; size -= (size + 3) / 4) {
            Range range = new Range(this, within.offset() + random.between(0, within.length() - size), size);
            if (tryClaim(range)) {
                return range;
            }
        }
    }

    /** Claims an aligned word within a range, unless the one that it picks is taken. */
    Optional<Range> claimWord(Range within, SeededRandom random) {
        int first = (within.offset() + Long.BYTES - 1) / Long.BYTES;
        int last = (within.offset() + within.length()) / Long.BYTES - 1;
        return first > last
                ? Optional.empty()
                : Optional.of(new Range(this, Long.BYTES * random.between(first, last), Long.BYTES))
                        .filter(this::tryClaim);
    }

    void release(Range range) {
        claimed.clear(range.offset(), range.offset() + range.length());
    }

    long checksum() {
        CRC32 checksum = new CRC32();
        checksum.update(region.view(0, length));
        return checksum.getValue();
    }

    @Override
    public String toString() {
        return name;
    }

    private boolean tryClaim(Range range) {
        int end = range.offset() + range.length();
        boolean free = claimed.get(range.offset(), end).isEmpty();
        if (free) {
            claimed.set(range.offset(), end);
        }
        return free;
    }
}
