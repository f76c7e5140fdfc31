package org.jdapl.internal.proxy.server.resource;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.server.quota.ClientCounters;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.QueuePairLayout;
import org.jdapl.internal.proxy.wire.QueueStatus;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.jdapl.internal.proxy.wire.WorkSlot;
import org.jspecify.annotations.Nullable;

/**
 * The send queue or the receive queue of a client's QP. It reads posts from a slot ring, and writes completions there.
 */
final class ClientWorkQueue extends WorkQueue {
    private final Qp owner;
    private final QueueShape shape;
    private final SlotRing slots;
    private final QueueStatus queueStatus;
    private final boolean receiving;

    /** Null unless this is the receive queue of a QP that has an SRQ. */
    private final @Nullable SlotRing srqSlots;

    private final WorkSlotDecoder decoder;
    private final ProxyDoorbellPage doorbells;
    private final ClientCounters counters;

    // These two are private copies of the ring's counters, which the client could overwrite.
    private long taken;
    private long reported;

    /** What a work queue needs to know of its QP. */
    record Qp(
            int id,
            ServiceType type,
            ClientProtectionDomain pd,
            CompletionQueue receiveCq,
            @Nullable SlotRing srqSlots) {}

    ClientWorkQueue(
            ClientContext context,
            Qp qp,
            CompletionQueue cq,
            QueueShape shape,
            QueuePairLayout.Queue shared,
            boolean receiving) {
        super(cq, shape.depth(), shape.maxSegments());
        this.shape = shape;
        this.receiving = receiving;
        owner = qp;
        srqSlots = receiving ? qp.srqSlots() : null;
        slots = shared.slots();
        queueStatus = shared.status();
        decoder = new WorkSlotDecoder(context, qp.pd(), shape.maxSegments());
        doorbells = context.doorbells();
        counters = context.counters();
    }

    boolean hasPosts() {
        assert holdsQueueLock();
        return slots.posted() != taken;
    }

    /** Reads the new posts from the slot ring, and tells whether there were any. */
    boolean takePosts() {
        assert holdsQueueLock();
        long count = slots.posted() - taken;
        if (count < 0 || count > (srqSlots == null ? depth() - (posted() - finished()) : 0)) {
            throw RequestChecks.invalidPost("more operations than its queue holds");
        }
        if (count == 0 || !queueStatus.claimPosts(taken, count)) {
            return false;
        }
        for (long left = count; left > 0; left--) {
            long slot = slots.slot(taken);
            if (receiving) {
                decoder.readReceive(slot, get(posted()), 0);
            } else {
                decoder.readRequest(slot, get(posted()), owner);
            }
            commit();
            taken++;
        }
        return true;
    }

    /** Tells the client that the device has its posts. */
    void confirmPosts() {
        assert holdsQueueLock();
        slots.setTaken(taken);
    }

    /** Confirms the posts to a stopped QP without reading them, so that the client does not wait for them. */
    void ignorePosts() {
        assert holdsQueueLock();
        slots.setTaken(slots.posted());
    }

    /** Drops the work that a stopped QP has left. The client reports that work as flushed by itself. */
    void flushUnfinished() {
        assert holdsQueueLock();
        flush();
    }

    /** Tells the client whether the oldest unfinished request waits for the peer to post a receive. */
    void setWaitsForPeersReceive(boolean waits) {
        assert holdsQueueLock();
        queueStatus.setWaitsForPeersReceive(reported, waits);
    }

    /** Goes back to the first slot, for a QP that is about to be restarted. */
    void rewind() {
        assert holdsQueueLock();
        reset();
        taken = 0;
        reported = 0;
        slots.setTaken(0);
        slots.setFinished(0);
        queueStatus.rewind();
    }

    @Override
    public boolean waitsForSolicited() {
        return shape.waitsForSolicited();
    }

    @Override
    public void solicited() {
        assert holdsQueueLock();
        if (waitsForSolicited()) {
            doorbells.announceSolicited(shape.cq(), owner.id());
        }
    }

    @Override
    protected void report(
            WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData) {
        assert holdsQueueLock();
        request.releaseResource(status == CompletionStatus.SUCCESS);
        counters.countCompletion(receiving, status, length);
        if (operation == Operation.RECEIVE_INVALIDATE) {
            owner.pd().keyInvalidated(immediateData);
        }
        // The client flushes its own work queues, but it cannot know which of an SRQ's receives this QP has taken.
        if (status == CompletionStatus.FLUSHED && srqSlots == null) {
            return;
        }
        long slot = srqSlots == null ? slots.slot(reported) : srqSlots.slot(request.cookie());
        if (status != CompletionStatus.SUCCESS) {
            queueStatus.setCause(failureCause());
        }
        WorkSlot.setResult(slot, status, operation, length, immediateData);
        if (receiving && owner.type() == ServiceType.DATAGRAM) {
            WorkSlot.setSender(slot, datagramSource());
        }
        if (srqSlots == null) {
            slots.setFinished(++reported);
        } else {
            slots.push(srqSlots, (int) request.cookie());
        }
        if (status != CompletionStatus.SUCCESS
                || !WorkSlot.isUnsignaled(slot)
                || doorbells.wantsAsyncProgress(shape.cq())) {
            doorbells.announceResults(shape.cq(), owner.id());
        }
    }

    /** Wakes up the client's progress agent, since the connection must end even if the application does not poll. */
    @Override
    protected void onFailure(Operation operation, CompletionStatus status) {
        assert holdsQueueLock();
        doorbells.wakeProgressAgent(shape.cq());
    }

    /** Wakes up the client's progress agent, so that the count is right even if the application does not poll. */
    @Override
    protected void onDatagramsDropped() {
        queueStatus.setDroppedDatagrams(droppedDatagrams());
        doorbells.announceResults(shape.cq(), owner.id());
        doorbells.wakeProgressAgent(shape.cq());
    }

    private boolean holdsQueueLock() {
        return completionQueue().lock().isHeldByCurrentThread();
    }
}
