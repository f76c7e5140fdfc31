package org.jdapl.internal.openib.port;

import org.jdapl.internal.common.buffer.FaultTolerantCopy;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.DatagramSource;
import org.jdapl.internal.common.device.address.GlobalRouteHeader;
import org.jdapl.internal.common.device.work.Segment;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.ffi.VerbsAbi;

/** Reads the source address of a datagram from its work completion and its global route header. */
public final class UdSourceReader {
    private final GlobalRouteHeader header = new GlobalRouteHeader();
    private final FaultTolerantCopy copier = new FaultTolerantCopy();
    private final QueueLock lock;
    private final boolean roce;

    public UdSourceReader(QueueLock lock, boolean roce) {
        this.lock = lock;
        this.roce = roce;
    }

    /** Fills in the source of a receive, given the address of its {@code ibv_wc}. */
    public void read(long completion, WorkRequest receive, DatagramSource source) {
        // The queue lock keeps the receive's memory from being unmapped.
        assert lock.isHeldByCurrentThread();
        int queuePair = RawMemory.getInt(completion + VerbsAbi.Wc.SRC_QP);
        // RoCE has no LIDs, and some devices put the UDP port there.
        int lid = roce
                ? 0
                : Byte.toUnsignedInt(RawMemory.getByte(completion + VerbsAbi.Wc.SLID))
                        | (Byte.toUnsignedInt(RawMemory.getByte(completion + VerbsAbi.Wc.SLID + 1)) << Byte.SIZE);
        if ((RawMemory.getInt(completion + VerbsAbi.Wc.WC_FLAGS) & VerbsAbi.IBV_WC_GRH) != 0 && gatherHeader(receive)) {
            header.readSource(source, queuePair, lid);
        } else {
            source.set(queuePair, lid, 0, 0);
        }
    }

    private boolean gatherHeader(WorkRequest receive) {
        long copied = 0;
        for (int i = 0; i < receive.segmentCount() && copied < QueuePair.DATAGRAM_HEADER_BYTES; i++) {
            Segment segment = receive.segment(i);
            long step = Math.min(segment.size(), QueuePair.DATAGRAM_HEADER_BYTES - copied);
            // An SRQ takes receives in device memory, since it does not know that a datagram will land there.
            if (segment.registration().isRevoked()
                    || segment.registration().isDeviceMemory()
                    || !copier.copy(segment.address(), header.address() + copied, step)) {
                return false;
            }
            copied += step;
        }
        return copied == QueuePair.DATAGRAM_HEADER_BYTES;
    }
}
