package org.jdapl.internal.openib;

import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.os.RawMemory;
import org.jspecify.annotations.Nullable;

/** The receive queue of a queue pair, or its part in a shared one. */
final class ReceiveSide extends Side {
    /** Soft-RoCE passes on the kernel's bit for this, which here has a meaning only for datagrams. */
    private static final int INVALIDATED = Abi.IBV_WC_WITH_INV | Abi.IBV_WC_IP_CSUM_OK;

    final @Nullable VerbsSharedQueue shared;

    private final @Nullable SenderReader senders;

    ReceiveSide(VerbsPair pair, QueuePairSpec spec, boolean roce) {
        super(pair, spec.receives(), spec.receives().depth(), (VerbsSharedQueue) spec.shared());
        shared = (VerbsSharedQueue) spec.shared();
        senders = spec.type() == ServiceType.DATAGRAM ? new SenderReader(roce) : null;
    }

    void submit() {
        while (!stopped && submitted < work.posted()) {
            Chain chain = queue.chain();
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
    void completeShared(VerbsSharedQueue source, long id, int status, long completion) {
        if (asFlush(status) == Abi.IBV_WC_WR_FLUSH_ERR || work.hasFailed()) {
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
        if (status != Abi.IBV_WC_SUCCESS) {
            // Soft-RoCE's word for a datagram that is too long for a shared receive.
            failed(senders != null && status == Abi.IBV_WC_REM_INV_REQ_ERR ? Abi.IBV_WC_LOC_LEN_ERR : asFlush(status));
        } else if (work.finished() == accounted++) {
            if (senders != null) {
                senders.read(completion, work.get(work.finished()), work.sender());
            }
            // The invalidated key shares the place of the immediate data.
            work.finishReceive(
                    operationOf(completion),
                    Integer.toUnsignedLong(RawMemory.getInt(completion + Abi.Wc.BYTE_LEN)),
                    RawMemory.getInt(completion + Abi.Wc.IMM_DATA));
        }
    }

    /** Soft-RoCE blames a receive for a refused write with immediate data, if that is one packet long. */
    private static int asFlush(int status) {
        return status == Abi.IBV_WC_REM_ACCESS_ERR ? Abi.IBV_WC_WR_FLUSH_ERR : status;
    }

    private Operation operationOf(long completion) {
        if (RawMemory.getInt(completion + Abi.Wc.OPCODE) == Abi.IBV_WC_RECV_RDMA_WITH_IMM) {
            return Operation.RECEIVE_IMMEDIATE;
        }
        return senders != null || (RawMemory.getInt(completion + Abi.Wc.WC_FLAGS) & INVALIDATED) == 0
                ? Operation.RECEIVE
                : Operation.RECEIVE_INVALIDATE;
    }
}
