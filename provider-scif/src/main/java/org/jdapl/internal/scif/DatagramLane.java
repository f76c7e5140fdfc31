package org.jdapl.internal.scif;

import java.nio.ByteBuffer;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.Gid;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.WorkQueue;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.common.os.RawMemory;

/** The receiving end of a datagram channel. */
final class DatagramLane extends Lane {
    // InfiniBand's global route header, of which the version and the two GIDs are filled in
    private static final byte GRH_VERSION = 0x60;
    private static final int GRH_SOURCE = 8;
    private static final int GRH_TARGET = 24;

    private final DatagramPair pair;
    private final WorkQueue receives;
    private final int datagramKey;
    private final int routeId;
    private final RingReader ring;
    private final SegmentCursor cursor = new SegmentCursor();
    private final ByteBuffer routeHeader = ByteBuffer.allocateDirect(QueuePair.DATAGRAM_HEADER_BYTES);
    private final long routeHeaderAddress = RawMemory.addressOf(routeHeader);
    private boolean halted;

    DatagramLane(DatagramPair pair, QueuePairSpec spec, Link link, int routeId, Channel channel, Gid ownGid) {
        super(spec.receives(), link, channel, false);
        this.pair = pair;
        this.routeId = routeId;
        receives = spec.receives();
        datagramKey = spec.datagramKey();
        ring = channel.requestReader();
        routeHeader
                .put(0, GRH_VERSION)
                .put(GRH_SOURCE, link.peer().gid().toBytes())
                .put(GRH_TARGET, ownGid.toBytes());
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
                if ((int) ring.address() == datagramKey
                        && receives.finished() < receives.posted()
                        && !receives.hasFailed()
                        && !pair.isStopped()) {
                    deliver(receives.get(receives.finished()), length);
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

    private void deliver(WorkRequest receive, int length) {
        int withHeader = QueuePair.DATAGRAM_HEADER_BYTES + length;
        cursor.rewind();
        if (withHeader > receive.length()) {
            receives.fail(CompletionStatus.LOCAL_LENGTH);
        } else if (cursor.scatter(receive, routeHeaderAddress, QueuePair.DATAGRAM_HEADER_BYTES)
                && cursor.scatter(receive, ring.chunk(length), length)) {
            receives.finishReceive(Operation.RECEIVE, withHeader, 0);
        } else {
            receives.fail(CompletionStatus.LOCAL_PROTECTION);
        }
    }
}
