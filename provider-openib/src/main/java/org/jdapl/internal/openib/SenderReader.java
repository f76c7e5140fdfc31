package org.jdapl.internal.openib;

import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.RouteHeader;
import org.jdapl.internal.common.device.Segment;
import org.jdapl.internal.common.device.Sender;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.common.os.GuardedCopy;
import org.jdapl.internal.common.os.RawMemory;

/** Finds out where a datagram came from. Guarded by the queue lock, which keeps a region from being unmapped. */
final class SenderReader {
    private final RouteHeader header = new RouteHeader();
    private final GuardedCopy guard = new GuardedCopy();
    private final boolean roce;

    SenderReader(boolean roce) {
        this.roce = roce;
    }

    /** Describes the sender of a receive, given its {@code ibv_wc}. */
    void read(long completion, WorkRequest receive, Sender sender) {
        int queuePair = RawMemory.getInt(completion + Abi.Wc.SRC_QP);
        // RoCE has no LIDs, and some devices put the UDP port there.
        int lid = roce
                ? 0
                : Byte.toUnsignedInt(RawMemory.getByte(completion + Abi.Wc.SLID))
                        | (Byte.toUnsignedInt(RawMemory.getByte(completion + Abi.Wc.SLID + 1)) << Byte.SIZE);
        if ((RawMemory.getInt(completion + Abi.Wc.WC_FLAGS) & Abi.IBV_WC_GRH) != 0 && gatherHeader(receive)) {
            header.readSender(sender, queuePair, lid);
        } else {
            sender.set(queuePair, lid, 0, 0);
        }
    }

    private boolean gatherHeader(WorkRequest receive) {
        long copied = 0;
        for (int i = 0; i < receive.segmentCount() && copied < QueuePair.DATAGRAM_HEADER_BYTES; i++) {
            Segment segment = receive.segment(i);
            long step = Math.min(segment.size(), QueuePair.DATAGRAM_HEADER_BYTES - copied);
            if (segment.registration().isRevoked() || !guard.copy(segment.address(), header.address() + copied, step)) {
                return false;
            }
            copied += step;
        }
        return copied == QueuePair.DATAGRAM_HEADER_BYTES;
    }
}
