package org.jdapl.internal.openib.queue;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.work.PlainRequest;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.card.Vendor;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.WcStatus;
import org.jdapl.internal.openib.port.UdSourceReader;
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

    private final boolean softRoce;

    /** siw flushes at once, and never completes a receive that is posted after an error. */
    private final boolean flushesAtOnce;

    /** @param sourceReader null unless the QP takes datagrams */
    VerbsReceiveQueue(
            VerbsQueuePair queuePair, QueuePairSpec spec, @Nullable UdSourceReader sourceReader, Vendor vendor) {
        super(queuePair, spec.receives(), spec.receives().depth(), (VerbsSrq) spec.srq());
        srq = (VerbsSrq) spec.srq();
        this.sourceReader = sourceReader;
        softRoce = vendor == Vendor.SOFT_ROCE;
        flushesAtOnce = vendor == Vendor.SIW;
    }

    @Override
    boolean isDrained() {
        return flushesAtOnce || super.isDrained();
    }

    void submit() {
        assert lock.isHeldByCurrentThread();
        while (!stopped && submitted < work.posted()) {
            WorkRequestList wrList = completionQueue.emptyWrList();
            long next = submitted;
            for (; next < work.posted() && !wrList.isFull(); next++) {
                PlainRequest receive = work.plain(next);
                if (receive.length() == 0) {
                    wrList.append(idOf(next), work.get(next));
                } else {
                    wrList.append(idOf(next), (VerbsRegion) receive.memory(), receive.address(), receive.length());
                }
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
        if ((status != VerbsAbi.IBV_WC_SUCCESS && errorOf(status) == WcStatus.WR_FLUSH_ERR) || work.hasFailed()) {
            countIfDatagram(WcStatus.of(status));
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
            WcStatus error = errorOf(status);
            countIfDatagram(error);
            completeWithError(error, completion);
        } else if (work.finished() == completed && landedInClosedMemory(completion)) {
            countIfDatagram(WcStatus.SUCCESS);
            completed++;
            work.fail(CompletionStatus.LOCAL_PROTECTION, REGION_CLOSED);
        } else if (work.finished() == completed++) {
            if (sourceReader != null) {
                sourceReader.read(completion, work.get(work.finished()), work.datagramSource());
            }
            // The invalidated key and the immediate data share a union.
            work.finishReceive(
                    operationOf(completion),
                    Integer.toUnsignedLong(RawMemory.getInt(completion + VerbsAbi.Wc.BYTE_LEN)),
                    RawMemory.getInt(completion + VerbsAbi.Wc.IMM_DATA));
        } else {
            countIfDatagram(WcStatus.SUCCESS);
        }
    }

    /** The library of mlx5 copies a short message itself and checks no key, so such a receive seems to succeed. */
    private boolean landedInClosedMemory(long completion) {
        PlainRequest plain = work.plain(completed);
        return (plain.length() != 0 ? ((VerbsRegion) plain.memory()).released : usesReleasedMemory(work.get(completed)))
                && RawMemory.getInt(completion + VerbsAbi.Wc.OPCODE) != VerbsAbi.IBV_WC_RECV_RDMA_WITH_IMM
                && RawMemory.getInt(completion + VerbsAbi.Wc.BYTE_LEN) != 0;
    }

    private static boolean usesReleasedMemory(WorkRequest receive) {
        boolean released = false;
        for (int i = 0; i < receive.segmentCount(); i++) {
            released |= ((VerbsRegion) receive.segment(i).registration()).released;
        }
        return released;
    }

    /** Soft-RoCE has other statuses for this than a card, and another again for a datagram and an SRQ's receive. */
    @Override
    protected boolean isReceiveTooShort(WcStatus status) {
        return status == WcStatus.LOC_LEN_ERR
                || (softRoce && status == WcStatus.LOC_QP_OP_ERR)
                || (softRoce && status == WcStatus.REM_INV_REQ_ERR && sourceReader != null);
    }

    /** Soft-RoCE fails a receive when it denies a one-packet RDMA write with immediate data. That counts as a flush. */
    private WcStatus errorOf(int status) {
        if (WcStatus.of(status) != WcStatus.REM_ACCESS_ERR) {
            return WcStatus.of(status);
        }
        queuePair.reportCause(WcStatus.LOC_ACCESS_ERR.meaning() + WcStatus.quote(status, 0));
        return WcStatus.WR_FLUSH_ERR;
    }

    /** Counts a datagram that took a receive and is not delivered. The device does not report those that take none. */
    private void countIfDatagram(WcStatus status) {
        if (sourceReader != null && status != WcStatus.WR_FLUSH_ERR) {
            work.countDroppedDatagrams(1);
        }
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
