package org.jdapl.internal.proxy.client;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.WorkQueue;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.proxy.wire.Slot;
import org.jdapl.internal.proxy.wire.Slots;
import org.jspecify.annotations.Nullable;

/** The receives of a pair, or its part in a pool. */
final class ReceiveFeed extends Feed {
    private final @Nullable PoolFeed pool;
    private final @Nullable Uptake uptake;

    ReceiveFeed(ProxyDevice device, int id, WorkQueue work, Slots slots, @Nullable PoolFeed pool, boolean datagrams) {
        super(device, id, work, slots);
        this.pool = pool;
        uptake = datagrams ? new Uptake(device.link, slots) : null;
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
                report(slots.slot(reaped), Slots.NONE);
            }
            return;
        }
        int number = slots.popAll(pool.slots);
        while (number != Slots.NONE) {
            long slot = pool.slots.slot(number);
            int later = Slot.next(slot);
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
        CompletionStatus status = Slot.status(slot);
        Operation outcome = Slot.outcome(slot);
        long length = Slot.resultLength(slot);
        int immediateData = Slot.resultImmediate(slot);
        if (uptake != null) {
            Slot.getSender(slot, work.sender());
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
