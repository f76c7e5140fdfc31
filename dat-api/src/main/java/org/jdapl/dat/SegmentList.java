package org.jdapl.dat;

import java.util.Arrays;
import java.util.Objects;

/**
 * A list of segments, each a range of a memory region, that one operation treats as a single sequence of bytes. A send
 * or an RDMA write <em>gathers</em> its data from the segments in order, and a receive or an RDMA read
 * <em>scatters</em> its data into them.
 *
 * <p>A post copies the list (but not the data), so you can clear and refill the list as soon as the post returns. A
 * list allocates only when it has to grow, and is not thread-safe.
 */
public final class SegmentList {
    private static final int INITIAL_CAPACITY = 4;

    private LocalMemoryRegion[] regions = new LocalMemoryRegion[INITIAL_CAPACITY];
    private long[] offsets = new long[INITIAL_CAPACITY];
    private long[] lengths = new long[INITIAL_CAPACITY];
    private int size;

    /** Creates an empty list, which stands for zero bytes. */
    public SegmentList() {}

    /** Appends a segment, and returns this list. The segment's range is not checked until the list is posted. */
    public SegmentList add(LocalMemoryRegion region, long offset, long length) {
        Objects.requireNonNull(region, "region");
        if (size == regions.length) {
            regions = Arrays.copyOf(regions, 2 * size);
            offsets = Arrays.copyOf(offsets, 2 * size);
            lengths = Arrays.copyOf(lengths, 2 * size);
        }
        regions[size] = region;
        offsets[size] = offset;
        lengths[size++] = length;
        return this;
    }

    /** Empties this list and returns it. */
    public SegmentList clear() {
        size = 0;
        return this;
    }

    /** Returns the number of segments. */
    public int size() {
        return size;
    }

    /** Returns the region of a segment. */
    public LocalMemoryRegion region(int index) {
        return regions[Objects.checkIndex(index, size)];
    }

    /** Returns where a segment starts in its region. */
    public long offset(int index) {
        return offsets[Objects.checkIndex(index, size)];
    }

    /** Returns the length of a segment. */
    public long length(int index) {
        return lengths[Objects.checkIndex(index, size)];
    }
}
