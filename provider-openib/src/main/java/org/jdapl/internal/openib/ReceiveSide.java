package org.jdapl.internal.openib;

import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.WorkQueue;
import org.jdapl.internal.common.os.RawMemory;

/** The receive queue of a queue pair. */
final class ReceiveSide extends Side {
    ReceiveSide(VerbsPair pair, WorkQueue receives) {
        super(pair, receives, receives.depth());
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

    @Override
    void complete(long id, int status, long completion) {
        if (accounted == submitted) {
            return;
        }
        if (status != Abi.IBV_WC_SUCCESS) {
            failed(status);
        } else if (work.finished() == accounted++) {
            boolean immediate = RawMemory.getInt(completion + Abi.Wc.OPCODE) == Abi.IBV_WC_RECV_RDMA_WITH_IMM;
            work.finishReceive(
                    immediate ? Operation.RECEIVE_IMMEDIATE : Operation.RECEIVE,
                    Integer.toUnsignedLong(RawMemory.getInt(completion + Abi.Wc.BYTE_LEN)),
                    RawMemory.getInt(completion + Abi.Wc.IMM_DATA));
        }
    }
}
