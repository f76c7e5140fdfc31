package org.jdapl.tests.conformance;

import java.io.Serializable;
import java.util.Arrays;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.support.Contents;

/** Ranges in a region, with guard bytes before, between and after them. Their contents are one run of the stream. */
public final class Layout implements Serializable {
    private static final long serialVersionUID = 1;

    private final long[] sizes;
    private final long[] offsets;
    private final int guard;

    public Layout(int guard, long... sizes) {
        this.guard = guard;
        this.sizes = sizes.clone();
        offsets = new long[sizes.length + 1];
        offsets[0] = guard;
        for (int i = 0; i < sizes.length; i++) {
            offsets[i + 1] = offsets[i] + sizes[i] + guard;
        }
    }

    public int count() {
        return sizes.length;
    }

    public long size(int range) {
        return sizes[range];
    }

    public long offset(int range) {
        return offsets[range];
    }

    /** Returns the bytes in all ranges. */
    public long payload() {
        return Arrays.stream(sizes).sum();
    }

    /** Returns the length of a region that holds the ranges and their guards. */
    public long length() {
        return offsets[sizes.length];
    }

    public SegmentList segments(LocalMemoryRegion region) {
        SegmentList segments = new SegmentList();
        for (int i = 0; i < sizes.length; i++) {
            segments.add(region, offsets[i], sizes[i]);
        }
        return segments;
    }

    public void write(LocalMemoryRegion region, long seed) {
        long position = seed;
        for (int i = 0; i < sizes.length; i++) {
            Contents.write(region, offsets[i], sizes[i], position);
            position += sizes[i];
        }
    }

    /** Asserts the contents of the ranges, and that the guards are blank. */
    public void assertHolds(LocalMemoryRegion region, long seed) {
        Contents.assertBlank(region, 0, guard);
        long position = seed;
        for (int i = 0; i < sizes.length; i++) {
            Contents.assertHolds(region, offsets[i], sizes[i], position);
            Contents.assertBlank(region, offsets[i] + sizes[i], guard);
            position += sizes[i];
        }
    }
}
