package org.jdapl.internal.openib.queue;

import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.WcStatus;

/**
 * The send queue of a QP of siw, the kernel's software iWARP, which breaks three rules of verbs around RDMA reads.
 *
 * <p>It completes a send or a write before an earlier read. So every request is signaled, and such a completion is kept
 * until that of the read has come.
 *
 * <p>It answers none of the peer's reads while a request waits for a fence or for the limit on reads, so two peers could
 * wait for each other. Such a request therefore waits here, and not in the device.
 *
 * <p>In Linux 6.12.122, it takes a stale length for a read of no bytes that arrives while it is sending, and
 * so ends the connection. Such a read therefore goes as a write of no bytes.
 */
final class SiwSendQueue extends IwarpSendQueue {
    /** The requests with a lower number than this need not wait. */
    private long admitted;

    /** The admitted reads that have not completed. */
    private int reads;

    /** The number after that of the last admitted read. */
    private long readsEnd;

    /** The sends and writes with a lower number than this have succeeded. */
    private long sent;

    SiwSendQueue(VerbsQueuePair queuePair, QueuePairSpec spec, VerbsDeviceContext device) {
        super(queuePair, spec, device);
    }

    @Override
    protected long submittableEnd() {
        for (admitted = Math.max(admitted, submitted); admitted < work.posted(); admitted++) {
            boolean read = isRead(admitted);
            if (reads > 0 && ((read && reads >= maxReads) || isFenced(admitted))) {
                break;
            }
            if (read) {
                reads++;
                readsEnd = admitted + 1;
            }
        }
        return admitted;
    }

    @Override
    protected void completeRequest(long id, int status, long completion) {
        long number = numberOf(id);
        boolean succeeded = status == VerbsAbi.IBV_WC_SUCCESS;
        if ((id & MARKER) != 0) {
            completeMarker(status, completion);
        } else if (number == completed && number < submitted) {
            reads -= isRead(number) ? 1 : 0;
            super.completeRequest(id, status, completion);
            while (succeeded && completed < sent && work.finished() == completed && !isRead(completed)) {
                completed++;
                work.finishRequest();
            }
        } else if (succeeded) {
            sent = Math.max(sent, number + 1);
        } else {
            reportFailure(WcStatus.of(status), completion);
        }
    }

    @Override
    protected int opcodeFor(WorkRequest request) {
        boolean emptyRead = request.operation() == Operation.RDMA_READ && request.length() == 0;
        return emptyRead ? VerbsAbi.IBV_WR_RDMA_WRITE : super.opcodeFor(request);
    }

    /** This spares the marker, which is a read of no bytes, where the peer may still be sending the last answer. */
    @Override
    protected boolean isKnownDelivered() {
        return submitted == readsEnd;
    }

    /** A stop flushes at once, and a request that is posted after an error never completes. */
    @Override
    boolean isDrained() {
        return true;
    }

    private boolean isRead(long number) {
        return work.plain(number).length() == 0 && opcodeFor(work.get(number)) == VerbsAbi.IBV_WR_RDMA_READ;
    }

    private boolean isFenced(long number) {
        return work.plain(number).length() == 0 && work.get(number).isFenced();
    }
}
