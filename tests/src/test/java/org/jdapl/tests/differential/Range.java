package org.jdapl.tests.differential;

import java.util.List;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.support.Contents;

/** Some bytes of an area. */
record Range(Area area, int offset, int length) {
    static int lengthOf(List<Range> ranges) {
        return ranges.stream().mapToInt(Range::length).sum();
    }

    static SegmentList segmentsOf(List<Range> ranges) {
        SegmentList segments = new SegmentList();
        ranges.forEach(range -> segments.add(range.area.region, range.offset, range.length));
        return segments;
    }

    /** Overwrites the first bytes of some ranges, where the API leaves their contents open. */
    static void blank(List<Range> ranges, int bytes) {
        int left = bytes;
        for (Range range : ranges) {
            int part = Math.min(left, range.length);
            if (!range.area.region.isClosed()) {
                range.area.region.fill(range.offset, part, Contents.BLANK);
            }
            left -= part;
        }
    }

    @Override
    public String toString() {
        return area + "[" + offset + "+" + length + "]";
    }
}
