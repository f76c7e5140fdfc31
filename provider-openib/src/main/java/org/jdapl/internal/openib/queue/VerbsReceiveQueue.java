package org.jdapl.internal.openib.queue;

import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jspecify.annotations.Nullable;

/** The receive queue of a QP. If the QP uses an SRQ, each receive moves here from the SRQ as it completes. */
final class VerbsReceiveQueue extends VerbsWorkQueue {
    /**
     * The flags that show a send with invalidate. Soft-RoCE passes on the kernel's flag, which libibverbs defines as
     * {@code IBV_WC_IP_CSUM_OK}. That flag has a meaning of its own only for datagrams.
     */
    private static final int INVALIDATED = VerbsAbi.IBV_WC_WITH_INV | VerbsAbi.IBV_WC_IP_CSUM_OK;

    final @Nullable VerbsSrq srq;

    private final @Nullable UdSourceReader sourceReader;

    VerbsReceiveQueue(VerbsQueuePair queuePair, QueuePairSpec spec, boolean roce) {
        super(queuePair, spec.receives(), spec.receives().depth(), (VerbsSrq) spec.srq());
        srq = (VerbsSrq) spec.srq();
        sourceReader = spec.type() == ServiceType.DATAGRAM ? new UdSourceReader(lock, roce) : null;
    }

    void submit() {
        assert lock.isHeldByCurrentThread();
        while (!stopped && submitted < work.posted()) {
            WorkRequestList wrList = completionQueue.emptyWrList();
            long next = submitted;
            for (; next < work.posted() && !wrList.isFull(); next++) {
                wrList.append(idOf(next), work.get(next));
            }
            int error = ops.postReceive(queuePair.qp, wrList.first(), wrList.badWrOut());
            if (error != 0) {
                stopped = true;
                queuePair.onPostFailed(error);
                return;
            }
            submitted = next;
        }
    }

    /** Handles the completion of an SRQ's receive. A receive that got no message goes back to the SRQ. */
    void completeFromSrq(VerbsSrq source, long id, int status, long completion) {
        assert lock.isHeldByCurrentThread();
        if (asFlush(status) == VerbsAbi.IBV_WC_WR_FLUSH_ERR || work.hasFailed()) {
            source.complete(id, null);
            queuePair.onFlush();
        } else {
            source.complete(id, work);
            submitted++;
            complete(id, status, completion);
        }
    }

    @Override
    void complete(long id, int status, long completion) {
        assert lock.isHeldByCurrentThread();
        if (completed == submitted) {
            return;
        }
        if (status != VerbsAbi.IBV_WC_SUCCESS) {
            // Soft-RoCE gives REM_INV_REQ_ERR for a datagram that is too long for an SRQ's receive.
            completeWithError(
                    sourceReader != null && status == VerbsAbi.IBV_WC_REM_INV_REQ_ERR
                            ? VerbsAbi.IBV_WC_LOC_LEN_ERR
                            : asFlush(status));
        } else if (work.finished() == completed++) {
            if (sourceReader != null) {
                sourceReader.read(completion, work.get(work.finished()), work.datagramSource());
            }
            // The invalidated key and the immediate data share a union.
            work.finishReceive(
                    operationOf(completion),
                    Integer.toUnsignedLong(RawMemory.getInt(completion + VerbsAbi.Wc.BYTE_LEN)),
                    RawMemory.getInt(completion + VerbsAbi.Wc.IMM_DATA));
        }
    }

    /** Soft-RoCE fails a receive when it denies a one-packet RDMA write with immediate data. That counts as a flush. */
    private static int asFlush(int status) {
        return status == VerbsAbi.IBV_WC_REM_ACCESS_ERR ? VerbsAbi.IBV_WC_WR_FLUSH_ERR : status;
    }

    private Operation operationOf(long completion) {
        if (RawMemory.getInt(completion + VerbsAbi.Wc.OPCODE) == VerbsAbi.IBV_WC_RECV_RDMA_WITH_IMM) {
            return Operation.RECEIVE_IMMEDIATE;
        }
        return sourceReader != null || (RawMemory.getInt(completion + VerbsAbi.Wc.WC_FLAGS) & INVALIDATED) == 0
                ? Operation.RECEIVE
                : Operation.RECEIVE_INVALIDATE;
    }
}
