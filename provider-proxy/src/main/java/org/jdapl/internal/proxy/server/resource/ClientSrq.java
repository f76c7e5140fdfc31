package org.jdapl.internal.proxy.server.resource;

import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreatePool;
import org.jdapl.internal.proxy.wire.SlotRing;

/** A client's shared receive queue. Its counts are guarded by the queue lock. */
final class ClientSrq extends ClientResource implements ForwardingAgent.Source {
    final ClientProtectionDomain zone;
    final SlotRing slots;
    final DeviceSrq deviceQueue;

    /** The pairs that draw on it. Guarded by the control lock. */
    int users;

    private final Pool pool;
    private final WorkSlotDecoder reader;
    private final FileDescriptor file;
    private final Rollback resources = new Rollback();
    private final int mostDepth;
    private final Rollback growth = new Rollback();
    private boolean mayGrow = true;
    private long taken;

    // Guarded by the pool's lock
    private long submittable;
    private boolean waitsForRoom;

    /** Guarded by this object. */
    private boolean closed;

    ClientSrq(int id, ClientProtectionDomain zone, CreatePool request) {
        super(Kind.POOL, id);
        this.zone = zone;
        ClientAdapter adapter = zone.adapter;
        adapter.require(Capability.SHARED_RECEIVE_QUEUES);
        mostDepth = adapter.limits.objects().srqDepth();
        RequestChecks.requireRange("the depth of a pool", request.depth(), 1, mostDepth);
        RequestChecks.requireRange(
                "the segments of a pool",
                request.maxSegments(),
                1,
                adapter.limits.objects().srqSegments());
        reader = new WorkSlotDecoder(zone, request.maxSegments());
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            resources.add(
                    adapter.ledger.chargeQueue(ResourceTable.costOfQueue(request.depth(), request.maxSegments())));
            resources.add(growth::close);
            long bytes = SlotRing.bytes(mostDepth, request.maxSegments());
            file = Memfd.createWritable("pool", bytes);
            rollback.add(file::close);
            Mapping memory = Memfd.map(file, bytes, true);
            resources.add(memory::unmap);
            slots = new SlotRing(memory.address(), mostDepth, request.maxSegments());
            pool = new Pool(request.depth(), request.maxSegments());
            deviceQueue = RequestChecks.inProxy(() -> zone.domain.createSrq(pool));
            resources.add(deviceQueue::close);
            rollback.commit();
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
            throw RequestChecks.forbidden("more receives than its pool holds");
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
            throw RequestChecks.invalid("the pool is in use");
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

    private final class Pool extends SrqWorkQueue {
        Pool(int depth, int maxSegments) {
            super(depth, maxSegments, 0);
        }

        /** It follows the client's resizes as it fills up. Past the client's cap, posts wait until others have been used. */
        boolean hasRoom() {
            int depth = slotCount();
            if (available() == depth && depth < mostDepth && mayGrow) {
                try {
                    growth.add(zone.adapter.ledger.chargeQueue(ResourceTable.costOfQueue(depth, maxSegments())));
                    ensureCapacity(Math.min(2 * depth, mostDepth));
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
