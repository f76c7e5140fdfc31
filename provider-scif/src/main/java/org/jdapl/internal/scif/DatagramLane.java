package org.jdapl.internal.scif;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.device.Gid;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.RouteHeader;
import org.jdapl.internal.common.device.WorkQueue;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.common.handshake.QueuePairAddress;
import org.jspecify.annotations.Nullable;

/** The receiving end of a datagram channel. */
final class DatagramLane extends Lane {
    private final DatagramPair pair;
    private final WorkQueue receives;
    private final int datagramKey;
    private final int routeId;
    private final RingReader ring;
    private final SegmentCursor cursor = new SegmentCursor();
    private final RouteHeader routeHeader = new RouteHeader();
    private final @Nullable ScifSharedQueue shared;
    private final FabricAddress peer;
    private boolean halted;

    DatagramLane(DatagramPair pair, QueuePairSpec spec, Link link, int routeId, Channel channel, Gid ownGid) {
        super(spec.receives(), link, channel, false);
        this.pair = pair;
        this.routeId = routeId;
        receives = spec.receives();
        datagramKey = spec.datagramKey();
        ring = channel.requestReader();
        shared = (ScifSharedQueue) spec.shared();
        peer = link.peer();
        routeHeader.write(peer.gid(), ownGid);
    }

    @Override
    boolean progress() {
        long start = ring.position();
        for (long header = ring.peek();
                header != 0 && !halted && ring.position() - start < ring.slotCount();
                header = ring.peek()) {
            int length = Ring.chunkLength(header);
            halted = Ring.kind(header) != Ring.DATAGRAM || length > ScifDevice.MTU;
            if (!halted) {
                if ((int) ring.address() == datagramKey && !receives.hasFailed() && !pair.isStopped() && hasReceive()) {
                    deliver(receives.get(receives.finished()), header);
                }
                ring.release(length);
                active = true;
            }
        }
        return ring.position() != start;
    }

    /** With the device's monitor: delivers what has come, and frees the lane. */
    void close() {
        queue.remove(this, this::progress);
        link.removeRoute(routeId);
        pair.forget(this);
        channel.unmap();
    }

    private boolean hasReceive() {
        return receives.finished() < receives.posted() || (shared != null && shared.supply(receives, null));
    }

    private void deliver(WorkRequest receive, long header) {
        int length = Ring.chunkLength(header);
        int withHeader = QueuePair.DATAGRAM_HEADER_BYTES + length;
        if (withHeader > receive.length()) {
            // A shared receive is this endpoint's by now, and would be of no use to the others.
            if (shared != null) {
                receives.fail(CompletionStatus.LOCAL_LENGTH);
            }
            return;
        }
        cursor.rewind();
        if (!cursor.scatter(receive, routeHeader.address(), QueuePair.DATAGRAM_HEADER_BYTES)
                || !cursor.scatter(receive, ring.chunk(length), length)) {
            receives.fail(CompletionStatus.LOCAL_PROTECTION);
            return;
        }
        int source = ring.tag();
        receives.sender()
                .set(
                        QueuePairAddress.isValid(source) ? source : 0,
                        peer.lid(),
                        peer.gid().high(),
                        peer.gid().low());
        receives.finishReceive(Operation.RECEIVE, withHeader, 0);
        if (Ring.isSolicited(header)) {
            receives.solicited();
        }
    }
}
