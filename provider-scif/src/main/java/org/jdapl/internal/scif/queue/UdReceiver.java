package org.jdapl.internal.scif.queue;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.device.address.GlobalRouteHeader;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.memory.SegmentCursor;
import org.jdapl.internal.scif.shm.Ring;
import org.jdapl.internal.scif.shm.RingReader;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jspecify.annotations.Nullable;

/** The receiving end of a datagram channel. */
final class UdReceiver extends ChannelEnd implements PeerSocket.InboundChannel {
    private final UdQueuePair qp;
    private final WorkQueue receives;
    private final int qKey;
    private final int channelId;
    private final RingReader ring;
    private final SegmentCursor cursor = new SegmentCursor();

    private final @Nullable ScifSrq srq;
    private final FabricAddress peer;
    private boolean halted;

    UdReceiver(
            UdQueuePair qp,
            QueuePairSpec spec,
            PeerSocket peerSocket,
            int channelId,
            SharedChannel channel,
            Gid ownGid) {
        super(spec.receives(), peerSocket, channel, false);
        this.qp = qp;
        this.channelId = channelId;
        receives = spec.receives();
        qKey = spec.qKey();
        ring = channel.requestReader();
        srq = (ScifSrq) spec.srq();
        peer = peerSocket.peer();
        GlobalRouteHeader.write(channel.routeHeader(), peer.gid(), ownGid);
    }

    @Override
    boolean progress() {
        assert holdsLock();
        long start = ring.position();
        ring.touchSecondLine();
        for (long header = ring.peek();
                header != 0 && !halted && ring.position() - start < ring.slotCount();
                header = ring.peek()) {
            int length = Ring.chunkLength(header);
            halted = Ring.kind(header) != Ring.DATAGRAM || length > SharedChannel.MTU;
            if (!halted) {
                if ((int) ring.address() == qKey && !receives.hasFailed() && !qp.isStopped() && hasReceive()) {
                    deliver(receives.get(receives.finished()), header);
                } else {
                    receives.countDroppedDatagrams(1);
                }
                ring.release(length);
                usedSinceSweep = true;
            }
        }
        return ring.position() != start;
    }

    /** Delivers the datagrams that have arrived, and frees the channel. */
    @Override
    public void close() {
        detach(this::progress);
        channel.setResponderStatus(SharedChannel.STOPPED);
        peerSocket.removeInboundChannel(channelId);
        qp.remove(this);
        channel.unmap();
    }

    private boolean hasReceive() {
        return receives.finished() < receives.posted() || (srq != null && srq.supply(receives, null));
    }

    private void deliver(WorkRequest receive, long header) {
        int length = Ring.chunkLength(header);
        int withHeader = QueuePair.DATAGRAM_HEADER_BYTES + length;
        if (withHeader > receive.length()) {
            receives.countDroppedDatagrams(1);
            // A receive from an SRQ has moved to this queue pair by now, and no other queue pair can use it.
            if (srq != null) {
                receives.fail(
                        CompletionStatus.LOCAL_LENGTH,
                        "the datagram has " + withHeader + " bytes with its header, and the receive only "
                                + receive.length());
            }
            return;
        }
        cursor.rewind();
        if (!cursor.scatter(receive, channel.routeHeader(), QueuePair.DATAGRAM_HEADER_BYTES)
                || !cursor.scatter(receive, ring.chunk(length), length)) {
            receives.fail(CompletionStatus.LOCAL_PROTECTION, SegmentCursor.describeFault(receive));
            return;
        }
        int source = ring.tag();
        receives.datagramSource()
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
