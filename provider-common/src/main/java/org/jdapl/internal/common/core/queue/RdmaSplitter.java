package org.jdapl.internal.common.core.queue;

import org.jdapl.dat.DatException;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.work.Segment;
import org.jdapl.internal.common.device.work.WorkRequest;

/**
 * Splits an RDMA transfer into pieces if the device cannot take it as one work request, which has a single remote key
 * and a limited number of segments.
 *
 * @param maxSegments the device's limit for this queue
 * @param maxReadSegments the device's limit for an RDMA read on this queue
 * @param maxPieces the number of slots in the queue
 */
record RdmaSplitter(int maxSegments, int maxReadSegments, int maxPieces) {
    /** Rejects a send or a receive that spans too many chunks, because a message cannot be split. */
    void requireSegmentsFit(WorkRequest request) {
        if (request.segmentCount() > maxSegments && !isRdma(request.operation())) {
            throw new DatException(
                    ReturnType.LENGTH_ERROR,
                    "the memory of this " + request.operation() + " lies in more than " + maxSegments
                            + " chunks (separately registered parts of a region), which is the device's"
                            + " limit for one message; use RDMA or less memory, or raise JDAPL_CHUNK_SIZE");
        }
    }

    /** Marks a request that must be split, or rejects it if its pieces could never fit the queue. */
    void markIfNeeded(WorkRequest request, RemoteRegion target, long offset) {
        if (request.segmentCount() > limitFor(request) || request.length() > target.bytesInChunk(offset)) {
            request.setUnsplit(target);
            if (count(request) > maxPieces) {
                throw new DatException(
                        ReturnType.LENGTH_ERROR,
                        "this transfer of " + request.length()
                                + " bytes spans so many segments and chunks (separately"
                                + " registered parts of a region) that it needs more than the " + maxPieces
                                + " slots of its queue; raise requestDepth or JDAPL_CHUNK_SIZE, or transfer less at once");
            }
        }
    }

    /** Returns the number of pieces, but stops counting at one too many. */
    int count(WorkRequest whole) {
        int count = 0;
        for (long done = 0; done < whole.length() && count <= maxPieces; done = endOfPiece(whole, done)) {
            count++;
        }
        return count;
    }

    /** Writes the piece that starts at an offset in the whole transfer, and returns the offset of its end. */
    long writePiece(WorkRequest whole, long from, WorkRequest piece) {
        long to = endOfPiece(whole, from);
        piece.beginPiece(whole, to == whole.length());
        long start = 0;
        for (int i = 0; start < to; i++) {
            Segment segment = whole.segment(i);
            long skip = Math.max(0, from - start);
            piece.addSegment(
                    segment.registration(), segment.address() + skip, Math.min(segment.size(), to - start) - skip);
            start += segment.size();
        }
        piece.setRemote(
                whole.remoteAddress() + from, whole.target().keyAt(targetOffset(whole, from)), whole.immediateData());
        return to;
    }

    private long endOfPiece(WorkRequest whole, long from) {
        long end = 0;
        for (int i = 0, taken = 0; i < whole.segmentCount() && taken < limitFor(whole); i++) {
            end += whole.segment(i).size();
            taken += end > from ? 1 : 0;
        }
        return Math.min(end, from + whole.target().bytesInChunk(targetOffset(whole, from)));
    }

    private int limitFor(WorkRequest request) {
        return request.operation() == Operation.RDMA_READ ? maxReadSegments : maxSegments;
    }

    private static long targetOffset(WorkRequest whole, long from) {
        return whole.remoteAddress() - whole.target().address() + from;
    }

    private static boolean isRdma(Operation operation) {
        return operation == Operation.RDMA_WRITE
                || operation == Operation.RDMA_WRITE_WITH_IMMEDIATE
                || operation == Operation.RDMA_READ;
    }
}
