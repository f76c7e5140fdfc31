package org.jdapl.internal.proxy.client.queue;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.client.memory.BounceBuffers;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.QueuePairLayout;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.jdapl.internal.proxy.wire.WorkSlot;
import org.jspecify.annotations.Nullable;

/** Forwards the receive queue of a QP. If the QP has an SRQ, this only reports the completions. */
final class ReceiveForwarder extends QueueForwarder {
    private final @Nullable SrqForwarder srq;

    /** Null unless the QP is a UD QP. */
    private final @Nullable ReceivePostBarrier udBarrier;

    ReceiveForwarder(
            ProxyDoorbellPage doorbells,
            int qp,
            WorkQueue work,
            QueuePairLayout.Queue shared,
            @Nullable SrqForwarder srq,
            @Nullable ReceivePostBarrier udBarrier) {
        super(doorbells, qp, work, shared, udBarrier != null);
        this.srq = srq;
        this.udBarrier = udBarrier;
    }

    @Override
    void submit() {
        assert lock().isHeldByCurrentThread();
        if (srq == null && isRunning() && forwarded < work.posted()) {
            for (; forwarded < work.posted(); forwarded++) {
                WorkRequest receive = work.get(forwarded);
                bounceBuffers.writeSegments(slots.slot(posted++), receive, 0, receive.length(), false);
            }
            publish();
            if (udBarrier != null) {
                udBarrier.expect(posted);
            }
        }
    }

    @Override
    void reap() {
        assert lock().isHeldByCurrentThread();
        if (srq == null) {
            for (long finished = slots.finished(); reaped < finished && !work.hasFailed(); reaped++) {
                report(slots.slot(reaped), SlotRing.NONE);
            }
            return;
        }
        SlotRing srqSlots = srq.slots();
        int number = slots.popAll(srqSlots);
        while (number != SlotRing.NONE) {
            long slot = srqSlots.slot(number);
            int next = WorkSlot.next(slot);
            if (work.hasFailed()) {
                srq.repost(number, work);
            } else {
                report(slot, number);
            }
            number = next;
        }
    }

    @Override
    void stopForwarding() {
        super.stopForwarding();
        if (udBarrier != null) {
            udBarrier.reset();
        }
    }

    /** Reads the whole completion first, because an SRQ's slot can be reused as soon as its receive has been moved. */
    private void report(long slot, int numberInSrq) {
        CompletionStatus result = WorkSlot.status(slot);
        Operation outcome = WorkSlot.outcome(slot);
        long length = WorkSlot.resultLength(slot);
        int immediateData = WorkSlot.resultImmediate(slot);
        if (udBarrier != null) {
            WorkSlot.getSender(slot, work.datagramSource());
        }
        if (srq != null) {
            srq.moveTo(numberInSrq, work);
        }
        if (result == CompletionStatus.SUCCESS) {
            if (outcome == Operation.RECEIVE_IMMEDIATE || bounceBuffers.copyOut(work.get(work.finished()), 0, length)) {
                work.finishReceive(outcome, length, immediateData);
            } else {
                work.fail(CompletionStatus.LOCAL_PROTECTION, BounceBuffers.COPY_OUT_FAILED);
            }
        } else if (result != CompletionStatus.FLUSHED) {
            work.fail(result, status.cause());
        }
    }
}
