package org.jdapl.internal.scif.memory;

import org.jdapl.internal.common.buffer.FaultTolerantCopy;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.work.Segment;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.scif.shm.Ring;
import org.jspecify.annotations.Nullable;

/**
 * A position in the local segments of one work request. A copy returns false if a segment's region has been closed or
 * its memory faults.
 */
public final class SegmentCursor {
    private final FaultTolerantCopy guard = new FaultTolerantCopy();
    private final @Nullable CopyTuner tuner;

    private int index;
    private long offset;
    private long done;

    public SegmentCursor() {
        this(null);
    }

    private SegmentCursor(@Nullable CopyTuner tuner) {
        this.tuner = tuner;
    }

    /** Returns a cursor that also makes direct copies, which may be long. */
    public static SegmentCursor tuned() {
        return new SegmentCursor(new CopyTuner());
    }

    /** Returns the bytes copied since the last {@link #rewind}. */
    public long done() {
        return done;
    }

    public void rewind() {
        index = 0;
        offset = 0;
        done = 0;
    }

    /** Copies the next bytes of the request to an address. The request must have that many bytes left. */
    public boolean gather(WorkRequest request, long target, long length) {
        return walk(request, target, length, true);
    }

    /** Copies bytes from an address into the request, which has room for them. */
    public boolean scatter(WorkRequest request, long source, long length) {
        return walk(request, source, length, false);
    }

    /** Copies a whole small message out of a request, and leaves the cursor at the start. */
    public boolean gatherAll(WorkRequest request, long target) {
        if (request.segmentCount() == 1) {
            Segment only = request.segment(0);
            return copy((ScifRegion) only.registration(), only.address(), target, only.size(), true);
        }
        return rewound(gather(request, target, request.length()));
    }

    /** Copies a whole small message into a request, and leaves the cursor at the start. */
    public boolean scatterAll(WorkRequest request, long source, long length) {
        if (request.segmentCount() == 1) {
            Segment only = request.segment(0);
            return copy((ScifRegion) only.registration(), only.address(), source, length, false);
        }
        return rewound(scatter(request, source, length));
    }

    /** Copies between a place in a region and the device's own memory. {@code outward} means out of the region. */
    public boolean copy(ScifRegion region, long place, long other, long length, boolean outward) {
        long source = outward ? place : other;
        long target = outward ? other : place;
        if (region.isRevoked()) {
            return false;
        }
        if (region.mayFault()) {
            return guard.copy(source, target, length);
        }
        // A chunk of a ring is faster with the JVM's copy, and its time says more about the reader than about the
        // routine.
        if (tuner != null && length > Ring.MAX_CHUNK) {
            tuner.copy(source, target, length);
        } else {
            RawMemory.copy(source, target, length);
        }
        return true;
    }

    /**
     * Returns the size of the tail of an RDMA write, which is an aligned word or else one byte. Applications spin on
     * the tail, so it is stored last and in one piece.
     */
    public static int tailOf(long endAddress, long available) {
        return available >= Long.BYTES && endAddress % Long.BYTES == 0 ? Long.BYTES : 1;
    }

    /** Says why a copy to or from the segments of a request has failed. */
    public static String describeFault(WorkRequest request) {
        for (int i = 0; i < request.segmentCount(); i++) {
            if (((ScifRegion) request.segment(i).registration()).isRevoked()) {
                return "a region of the operation was closed before the operation had finished";
            }
        }
        return "an access to the operation's memory faulted; this happens with"
                + " a mapped file that was truncated or whose file system is full";
    }

    private boolean rewound(boolean result) {
        rewind();
        return result;
    }

    private boolean walk(WorkRequest request, long other, long length, boolean outward) {
        for (long copied = 0; copied < length; ) {
            Segment segment = request.segment(index);
            long step = Math.min(length - copied, segment.size() - offset);
            if (!copy((ScifRegion) segment.registration(), segment.address() + offset, other + copied, step, outward)) {
                return false;
            }
            copied += step;
            offset += step;
            if (offset == segment.size()) {
                index++;
                offset = 0;
            }
        }
        done += length;
        return true;
    }
}
