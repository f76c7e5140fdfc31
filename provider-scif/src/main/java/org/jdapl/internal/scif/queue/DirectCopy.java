package org.jdapl.internal.scif.queue;

import java.lang.invoke.VarHandle;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.memory.AtomicExecutor;
import org.jdapl.internal.scif.memory.SegmentCursor;
import org.jdapl.internal.scif.shm.AccessFlags;
import org.jdapl.internal.scif.shm.PeerMapping;
import org.jdapl.internal.scif.shm.Ring;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jspecify.annotations.Nullable;

/** RDMA on a region that the peer has shared, which a {@link Requester} carries out alone. */
final class DirectCopy {
    enum Result {
        COPIED,
        /** The peer no longer serves, and nothing has been copied. */
        REFUSED,
        LOCAL_FAULT,
        REGION_CLOSED
    }

    private final PeerSocket peerSocket;
    private final SharedChannel channel;
    private final SegmentCursor cursor;

    DirectCopy(PeerSocket peerSocket, SharedChannel channel, SegmentCursor cursor) {
        this.peerSocket = peerSocket;
        this.channel = channel;
        this.cursor = cursor;
    }

    /** Returns the kind of slot that asks for a read or an atomic operation. */
    static int kindOf(WorkRequest fetch) {
        if (fetch.operation() == Operation.RDMA_READ) {
            return Ring.READ;
        }
        return fetch.operation() == Operation.FETCH_AND_ADD ? Ring.FETCH_AND_ADD : Ring.COMPARE_AND_SWAP;
    }

    /** Returns the peer's region if it is mapped here and allows the whole request, and otherwise null. */
    @Nullable
    PeerMapping regionOf(WorkRequest request) {
        PeerMapping region = peerSocket.region(request.remoteKey());
        return region != null
                        && region.allows(
                                request.remoteKey(),
                                channel.responderDomain(),
                                AccessFlags.neededBy(request.operation()),
                                request.remoteAddress(),
                                request.length())
                ? region
                : null;
    }

    /** Copies the next bytes after the cursor. A write's last step must have the whole of its last word. */
    Result step(WorkRequest request, PeerMapping region, long bytes) {
        try {
            if (!channel.beginCopy()) {
                return Result.REFUSED;
            }
            if (!copy(request, region.local(request.remoteAddress()) + cursor.done(), bytes)) {
                return Result.LOCAL_FAULT;
            }
            return region.isOpen() ? Result.COPIED : Result.REGION_CLOSED;
        } finally {
            channel.endCopy();
        }
    }

    private boolean copy(WorkRequest request, long place, long bytes) {
        if (WorkRequest.isAtomic(request.operation())) {
            RawMemory.putLong(
                    channel.scratch(),
                    AtomicExecutor.apply(kindOf(request), place, request.operand(), request.replacement()));
            return cursor.scatter(request, channel.scratch(), Long.BYTES);
        }
        if (request.operation() == Operation.RDMA_READ) {
            boolean copied = cursor.scatter(request, place, bytes);
            VarHandle.acquireFence();
            return copied;
        }
        int tail = bytes == 0 || cursor.done() + bytes < request.length()
                ? 0
                : SegmentCursor.tailOf(
                        place + bytes,
                        request.segment(request.segmentCount() - 1).size());
        boolean copied = cursor.gather(request, place, bytes - tail);
        VarHandle.releaseFence();
        return copied && cursor.gather(request, place + bytes - tail, tail);
    }
}
