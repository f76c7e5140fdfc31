package org.jdapl.internal.openib.queue;

import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jspecify.annotations.Nullable;

/** The receive queue of a queue pair, or its part in a shared one. */
final class VerbsReceiveQueue extends VerbsWorkQueue {
    /** Soft-RoCE passes on the kernel's bit for this, which here has a meaning only for datagrams. */
    private static final int INVALIDATED = VerbsAbi.IBV_WC_WITH_INV | VerbsAbi.IBV_WC_IP_CSUM_OK;

    final @Nullable VerbsSrq shared;

    private final @Nullable UdSourceReader senders;

    VerbsReceiveQueue(VerbsQueuePair pair, QueuePairSpec spec, boolean roce) {
        super(pair, spec.receives(), spec.receives().depth(), (VerbsSrq) spec.srq());
        shared = (VerbsSrq) spec.srq();
        senders = spec.type() == ServiceType.DATAGRAM ? new UdSourceReader(roce) : null;
    }

    void submit() {
        while (!stopped && submitted < work.posted()) {
            WorkRequestList chain = queue.chain();
            long next = submitted;
            for (; next < work.posted() && !chain.isFull(); next++) {
                chain.append(idOf(next), work.get(next));
            }
            int error = pair.functions.postReceive(pair.qp, chain.first(), chain.refusedOut());
            if (error != 0) {
                stopped = true;
                pair.refused(error);
                return;
            }
            submitted = next;
        }
    }

    /** Takes the {@code ibv_wc} of a shared receive. One that got no message stays in the shared queue. */
    void completeShared(VerbsSrq source, long id, int status, long completion) {
        if (asFlush(status) == VerbsAbi.IBV_WC_WR_FLUSH_ERR || work.hasFailed()) {
            source.completed(id, null);
            pair.flushing();
        } else {
            source.completed(id, work);
            submitted++;
            complete(id, status, completion);
        }
    }

    @Override
    void complete(long id, int status, long completion) {
        if (accounted == submitted) {
            return;
        }
        if (status != VerbsAbi.IBV_WC_SUCCESS) {
            // Soft-RoCE's word for a datagram that is too long for a shared receive.
            failed(
                    senders != null && status == VerbsAbi.IBV_WC_REM_INV_REQ_ERR
                            ? VerbsAbi.IBV_WC_LOC_LEN_ERR
                            : asFlush(status));
        } else if (work.finished() == accounted++) {
            if (senders != null) {
                senders.read(completion, work.get(work.finished()), work.datagramSource());
            }
            // The invalidated key shares the place of the immediate data.
            work.finishReceive(
                    operationOf(completion),
                    Integer.toUnsignedLong(RawMemory.getInt(completion + VerbsAbi.Wc.BYTE_LEN)),
                    RawMemory.getInt(completion + VerbsAbi.Wc.IMM_DATA));
        }
    }

    /** Soft-RoCE blames a receive for a refused write with immediate data, if that is one packet long. */
    private static int asFlush(int status) {
        return status == VerbsAbi.IBV_WC_REM_ACCESS_ERR ? VerbsAbi.IBV_WC_WR_FLUSH_ERR : status;
    }

    private Operation operationOf(long completion) {
        if (RawMemory.getInt(completion + VerbsAbi.Wc.OPCODE) == VerbsAbi.IBV_WC_RECV_RDMA_WITH_IMM) {
            return Operation.RECEIVE_IMMEDIATE;
        }
        return senders != null || (RawMemory.getInt(completion + VerbsAbi.Wc.WC_FLAGS) & INVALIDATED) == 0
                ? Operation.RECEIVE
                : Operation.RECEIVE_INVALIDATE;
    }
}
