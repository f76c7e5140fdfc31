package org.jdapl.internal.proxy.server.resource;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreatePool;
import org.jdapl.internal.proxy.wire.SlotRing;

/** A client's SRQ. */
final class ClientSrq extends ClientResource implements ForwardingAgent.Source {
    final ClientProtectionDomain pd;

    private final ClientContext context;
    private final ForwardingAgent agent;
    private final SlotRing slots;
    private final DeviceSrq deviceSrq;
    private final Receives receives;
    private final WorkSlotDecoder decoder;
    private final FileDescriptor file;
    private final int maxDepth;
    private final Rollback resources = new Rollback();
    private final Rollback growthRefunds = new Rollback();

    /** How many posts have been read from the slot ring. */
    private long taken;

    /** A copy of {@link #taken} that is guarded by the SRQ's lock instead of the queue lock. */
    private long submittable;

    private boolean waitsForRoom;
    private boolean watched;

    /** False from a failure to grow until the next {@link #recheck}, so that not every post tries. */
    private boolean mayGrow = true;

    @GuardedBy("this")
    private boolean closed;

    ClientSrq(ClientContext context, int id, ClientProtectionDomain pd, CreatePool request) {
        super(Kind.SRQ, id);
        this.context = context;
        this.pd = pd;
        agent = context.agent();
        context.require(Capability.SHARED_RECEIVE_QUEUES);
        DeviceAttributes.ObjectLimits limits = context.limits().objects();
        maxDepth = limits.srqDepth();
        RequestChecks.requireRange("the depth of a shared receive queue", request.depth(), 1, maxDepth);
        RequestChecks.requireRange(
                "the number of segments of a shared receive queue", request.maxSegments(), 1, limits.srqSegments());
        decoder = new WorkSlotDecoder(context, pd, request.maxSegments());
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            resources.add(
                    context.table().chargeQueue(ResourceTable.costOfQueue(request.depth(), request.maxSegments())));
            resources.add(growthRefunds::close);
            long bytes = SlotRing.bytes(maxDepth, request.maxSegments());
            file = RequestChecks.inProxy(() -> Memfd.createWritable("proxy-srq", bytes));
            rollback.add(file::close);
            Mapping memory = RequestChecks.inProxy(() -> Memfd.map(file, bytes, true));
            resources.add(memory::unmap);
            slots = new SlotRing(memory.address(), maxDepth, request.maxSegments());
            receives = new Receives(request.depth(), request.maxSegments());
            resources.add(context.table().chargePinned(context.device().pinnedBytes(receives)));
            deviceSrq = RequestChecks.inProxy(() -> pd.devicePd().createSrq(receives));
            resources.add(deviceSrq::close);
            rollback.commit();
        }
        agent.add(id, this);
    }

    @Override
    Envelope describe() {
        return new Envelope(new Created(id), file);
    }

    SlotRing slots() {
        return slots;
    }

    DeviceSrq deviceSrq() {
        return deviceSrq;
    }

    int maxSegments() {
        return receives.maxSegments();
    }

    @Override
    public boolean takePosts() {
        assert context.lock().isHeldByCurrentThread();
        long before = taken;
        long posted = slots.posted();
        if (posted - taken < 0 || posted - taken > maxDepth) {
            throw RequestChecks.invalidPost("more receives than its shared receive queue holds");
        }
        receives.lock().lock();
        try {
            for (; taken != posted && receives.makeRoom(); taken++) {
                int slot = slots.slotOf(taken);
                decoder.readReceive(slots.slot(slot), receives.nextReceive(), slot);
                receives.post();
            }
            waitsForRoom = taken != posted;
            submittable = taken;
        } finally {
            receives.lock().unlock();
        }
        if (taken != before) {
            agent.submitLater(this);
        }
        if (waitsForRoom && !watched) {
            watched = true;
            agent.watch(this);
        }
        return taken != before;
    }

    /**
     * Tries again to grow, since whatever frees room in the client's quota or the proxy's does not know of this SRQ.
     */
    @Override
    public boolean recheck() {
        assert context.lock().isHeldByCurrentThread();
        mayGrow = true;
        context.doorbells().announcePosts(id);
        watched = waitsForRoom;
        return watched;
    }

    /**
     * Gives the new receives to the device, and tells the client so. The monitor keeps a second thread from confirming
     * receives that the first is still submitting.
     */
    synchronized void submit() {
        assert HeldLocks.none();
        receives.lock().lock();
        long count = submittable;
        receives.lock().unlock();
        if (!closed) {
            deviceSrq.submit();
            slots.setTaken(count);
        }
    }

    @Override
    CompletableFuture<Void> release() {
        agent.remove(id, this);
        return Futures.done();
    }

    @Override
    void free() {
        synchronized (this) {
            closed = true;
        }
        resources.close();
    }

    private final class Receives extends SrqWorkQueue {
        Receives(int depth, int maxSegments) {
            super(depth, maxSegments, 0);
        }

        /**
         * Tells whether another receive fits. The proxy is not told of a resize, so the queue doubles when it is full.
         * At the client's limit, posts wait until earlier receives have been used or the limit allows more.
         */
        boolean makeRoom() {
            assert lock().isHeldByCurrentThread();
            int depth = slotCount();
            if (available() == depth && depth < maxDepth && mayGrow) {
                try {
                    growthRefunds.add(context.table().chargeQueue(ResourceTable.costOfQueue(depth, maxSegments())));
                    ensureCapacity(Math.min(2 * depth, maxDepth));
                } catch (DatException overLimit) {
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
            assert lock().isHeldByCurrentThread();
            if (waitsForRoom) {
                context.doorbells().announcePosts(id);
            }
        }
    }
}
