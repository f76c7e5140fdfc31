package org.jdapl.internal.proxy.server.resource;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.jdapl.internal.proxy.wire.WorkSlot;
import org.jspecify.annotations.Nullable;

/** One work queue of a client's pair: it takes posts from the slots, and writes the results there. Guarded by the queue lock. */
final class ClientWorkQueue extends WorkQueue {
    private final ClientQueuePair pair;
    private final QueueShape shape;
    private final SlotRing slots;
    private final boolean receiving;
    private final @Nullable ClientSrq pool;
    private final WorkSlotDecoder reader;
    private final ProxyDoorbellPage board;

    // Counts of slots, which are kept here since the client can change those in its memory
    private long taken;
    private long reported;

    ClientWorkQueue(ClientQueuePair pair, CompletionQueue queue, QueueShape shape, long memory, boolean receiving) {
        super(queue, shape.depth(), shape.maxSegments());
        this.pair = pair;
        this.shape = shape;
        this.receiving = receiving;
        slots = new SlotRing(memory, shape.depth(), shape.maxSegments());
        pool = receiving ? pair.pool : null;
        reader = new WorkSlotDecoder(pair.zone, shape.maxSegments());
        board = pair.zone.adapter.board;
    }

    boolean hasPosts() {
        return slots.posted() != taken;
    }

    /** Tells whether there were any. */
    boolean takePosts() {
        long count = slots.posted() - taken;
        if (count < 0 || count > (pool == null ? depth() - (posted() - finished()) : 0)) {
            throw RequestChecks.forbidden("more than its queue holds");
        }
        for (long left = count; left > 0; left--) {
            long slot = slots.slot(taken);
            if (receiving) {
                reader.readReceive(slot, get(posted()), 0);
            } else {
                reader.readRequest(slot, get(posted()), pair);
            }
            commit();
            taken++;
        }
        return count > 0;
    }

    /** Lets the client know that the device has its posts. */
    void confirmPosts() {
        slots.setTaken(taken);
    }

    /** Spares the client its wait for that. */
    void ignorePosts() {
        slots.setTaken(slots.posted());
    }

    /** Drops what the stopped pair has left, which the client flushes. */
    void giveUp() {
        flush();
    }

    void rewind() {
        reset();
        taken = 0;
        reported = 0;
        slots.setTaken(0);
        slots.setFinished(0);
    }

    @Override
    public boolean waitsForSolicited() {
        return shape.waitsForSolicited();
    }

    @Override
    public void solicited() {
        if (waitsForSolicited()) {
            board.announceSolicited(shape.queue(), pair.id);
        }
    }

    @Override
    protected void report(
            WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData) {
        request.releaseResource(status == CompletionStatus.SUCCESS);
        pair.zone.adapter.meter.count(receiving, status, length);
        if (operation == Operation.RECEIVE_INVALIDATE) {
            ClientWindow window = pair.zone.windows.get(DeviceWindow.indexOf(immediateData));
            if (window != null) {
                window.invalidated(immediateData);
            }
        }
        // Only of a pool's receive does the client not know that it is here.
        if (status == CompletionStatus.FLUSHED && pool == null) {
            return;
        }
        long slot = pool == null ? slots.slot(reported) : pool.slots.slot(request.cookie());
        WorkSlot.setResult(slot, status, operation, length, immediateData);
        if (receiving && pair.type == ServiceType.DATAGRAM) {
            WorkSlot.setSender(slot, datagramSource());
        }
        if (pool == null) {
            slots.setFinished(++reported);
        } else {
            slots.push(pool.slots, (int) request.cookie());
        }
        if (status != CompletionStatus.SUCCESS || !WorkSlot.isQuiet(slot) || board.isWatched(shape.queue())) {
            board.announceResults(shape.queue(), pair.id);
        }
    }

    /** The connection must end though the application does not poll. */
    @Override
    protected void onFailure(Operation operation, CompletionStatus status) {
        board.alert(shape.queue());
    }
}
