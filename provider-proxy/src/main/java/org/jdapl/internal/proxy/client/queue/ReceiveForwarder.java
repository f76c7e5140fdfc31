package org.jdapl.internal.proxy.client.queue;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.client.ProxyDevice;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.jdapl.internal.proxy.wire.WorkSlot;
import org.jspecify.annotations.Nullable;

/** The receives of a pair, or its part in a pool. */
final class ReceiveForwarder extends QueueForwarder {
    private final @Nullable SrqForwarder pool;
    private final @Nullable ReceivePostBarrier uptake;

    ReceiveForwarder(
            ProxyDevice device,
            int id,
            WorkQueue work,
            SlotRing slots,
            @Nullable SrqForwarder pool,
            boolean datagrams) {
        super(device, id, work, slots);
        this.pool = pool;
        uptake = datagrams ? new ReceivePostBarrier(device.link, slots) : null;
    }

    @Override
    void submit() {
        if (pool == null && isRunning() && started < work.posted()) {
            for (; started < work.posted(); started++) {
                WorkRequest receive = work.get(started);
                stager.describe(slots.slot(posted++), receive, 0, receive.length(), false);
            }
            publish();
            if (uptake != null) {
                uptake.await(posted);
            }
        }
    }

    @Override
    void reap() {
        if (pool == null) {
            for (long finished = slots.finished(); reaped < finished && !work.hasFailed(); reaped++) {
                report(slots.slot(reaped), SlotRing.NONE);
            }
            return;
        }
        int number = slots.popAll(pool.slots);
        while (number != SlotRing.NONE) {
            long slot = pool.slots.slot(number);
            int later = WorkSlot.next(slot);
            if (work.hasFailed()) {
                pool.postAgain(number);
            } else {
                report(slot, number);
            }
            number = later;
        }
    }

    /** Reads all of the result first, since a pool's slot is free for another post once its receive has been moved. */
    private void report(long slot, int numberInPool) {
        CompletionStatus status = WorkSlot.status(slot);
        Operation outcome = WorkSlot.outcome(slot);
        long length = WorkSlot.resultLength(slot);
        int immediateData = WorkSlot.resultImmediate(slot);
        if (uptake != null) {
            WorkSlot.getSender(slot, work.datagramSource());
        }
        if (pool != null) {
            pool.moveTo(numberInPool, work);
        }
        if (status == CompletionStatus.SUCCESS) {
            if (outcome == Operation.RECEIVE_IMMEDIATE || stager.collect(work.get(work.finished()), 0, length)) {
                work.finishReceive(outcome, length, immediateData);
            } else {
                work.fail(CompletionStatus.LOCAL_PROTECTION);
            }
        } else if (status != CompletionStatus.FLUSHED) {
            work.fail(status);
        }
    }
}
