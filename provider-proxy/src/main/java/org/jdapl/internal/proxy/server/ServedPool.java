package org.jdapl.internal.proxy.server;

import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.device.ReceivePool;
import org.jdapl.internal.common.device.SharedQueue;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Mapping;
import org.jdapl.internal.common.os.MemoryFiles;
import org.jdapl.internal.common.os.Undo;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreatePool;
import org.jdapl.internal.proxy.wire.Slots;

/** A client's shared receive queue. Its counts are guarded by the queue lock. */
final class ServedPool extends Served implements Mover.Source {
    final ServedZone zone;
    final Slots slots;
    final SharedQueue deviceQueue;

    /** The pairs that draw on it. Guarded by the control lock. */
    int users;

    private final Pool pool;
    private final PostReader reader;
    private final Descriptor file;
    private final Undo resources = new Undo();
    private final int mostDepth;
    private final Undo growth = new Undo();
    private boolean mayGrow = true;
    private long taken;

    // Guarded by the pool's lock
    private long submittable;
    private boolean waitsForRoom;

    /** Guarded by this object. */
    private boolean closed;

    ServedPool(int id, ServedZone zone, CreatePool request) {
        super(Kind.POOL, id);
        this.zone = zone;
        ServedAdapter adapter = zone.adapter;
        adapter.require(Capability.SHARED_RECEIVE_QUEUES);
        mostDepth = adapter.limits.objects().sharedQueueDepth();
        Refusals.requireRange("the depth of a pool", request.depth(), 1, mostDepth);
        Refusals.requireRange(
                "the segments of a pool",
                request.maxSegments(),
                1,
                adapter.limits.objects().sharedQueueSegments());
        reader = new PostReader(zone, request.maxSegments());
        try (Undo undo = new Undo()) {
            undo.add(resources::close);
            resources.add(adapter.ledger.chargeQueue(Ledger.costOfQueue(request.depth(), request.maxSegments())));
            resources.add(growth::close);
            long bytes = Slots.bytes(mostDepth, request.maxSegments());
            file = MemoryFiles.createWritable("pool", bytes);
            undo.add(file::close);
            Mapping memory = MemoryFiles.map(file, bytes, true);
            resources.add(memory::unmap);
            slots = new Slots(memory.address(), mostDepth, request.maxSegments());
            pool = new Pool(request.depth(), request.maxSegments());
            deviceQueue = Refusals.inProxy(() -> zone.domain.createSharedQueue(pool));
            resources.add(deviceQueue::close);
            undo.commit();
        }
        zone.members.add(this);
        adapter.mover.add(id, this);
    }

    /** Gives its file away. */
    Envelope describe() {
        return new Envelope(new Created(id), file);
    }

    int maxSegments() {
        return pool.maxSegments();
    }

    @Override
    public boolean takePosts() {
        long before = taken;
        long posted = slots.posted();
        if (posted - taken < 0 || posted - taken > mostDepth) {
            throw Refusals.forbidden("more receives than its pool holds");
        }
        pool.lock().lock();
        try {
            for (; taken != posted && pool.hasRoom(); taken++) {
                int slot = slots.slotOf(taken);
                reader.readReceive(slots.slot(slot), pool.nextReceive(), slot);
                pool.post();
            }
            waitsForRoom = taken != posted;
            submittable = taken;
        } finally {
            pool.lock().unlock();
        }
        if (taken != before) {
            zone.adapter.mover.submitLater(this);
        }
        return taken != before;
    }

    /** With no lock. One thread at a time, so that what the client hears of is with the device. */
    synchronized void submit() {
        pool.lock().lock();
        long count = submittable;
        pool.lock().unlock();
        if (!closed) {
            deviceQueue.submit();
            slots.setTaken(count);
        }
    }

    @Override
    void requireUnused() {
        if (users > 0) {
            throw Refusals.invalid("the pool is in use");
        }
    }

    @Override
    void release() {
        zone.adapter.mover.remove(id, this);
        zone.members.remove(this);
        synchronized (this) {
            closed = true;
        }
        resources.close();
    }

    private final class Pool extends ReceivePool {
        Pool(int depth, int maxSegments) {
            super(depth, maxSegments, 0);
        }

        /** It follows the client's resizes as it fills up. Past the client's cap, posts wait until others have been used. */
        boolean hasRoom() {
            int depth = slotCount();
            if (available() == depth && depth < mostDepth && mayGrow) {
                try {
                    growth.add(zone.adapter.ledger.chargeQueue(Ledger.costOfQueue(depth, maxSegments())));
                    makeRoom(Math.min(2 * depth, mostDepth));
                } catch (DatException atItsCap) {
                    mayGrow = false;
                }
            }
            return available() < slotCount();
        }

        WorkRequest nextReceive() {
            return next();
        }

        void post() {
            commit();
        }

        @Override
        protected void onMoved() {
            if (waitsForRoom) {
                zone.adapter.board.announcePosts(id);
            }
        }
    }
}
