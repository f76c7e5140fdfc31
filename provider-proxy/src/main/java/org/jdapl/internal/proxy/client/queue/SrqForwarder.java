package org.jdapl.internal.proxy.client.queue;

import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.memory.BounceBuffers;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreatePool;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.SlotRing;

/** Forwards the receives of an SRQ to the proxy. The SRQ's lock guards its state. */
public final class SrqForwarder implements DeviceSrq {
    private final ProxyClientContext context;
    private final ProxyDoorbellPage doorbells;
    private final int id;
    private final SlotRing slots;
    private final SrqWorkQueue receives;
    private final QueueLock lock;
    private final BounceBuffers bounceBuffers = new BounceBuffers();
    private final ReceivePostBarrier barrier;
    private long posted;
    private int udQueuePairs;
    private boolean closed;

    public SrqForwarder(ProxyClientContext context, int pd, SrqWorkQueue receives) {
        this.context = context;
        this.receives = receives;
        doorbells = context.doorbells();
        lock = receives.lock();
        ProxyRpc rpc = context.rpc();
        // The ring has room for any resize. Its pages cost nothing until they are touched.
        int depth = context.attributes().objects().srqDepth();
        Mapping memory;
        try (Envelope reply = rpc.exchange(new CreatePool(pd, receives.slotCount(), receives.maxSegments()), null);
                Rollback rollback = new Rollback()) {
            Created created = (Created) reply.message();
            id = created.id();
            rollback.add(() -> rpc.callQuietly(new Free(created.id())));
            memory = Memfd.map(reply.requireFile(), SlotRing.bytes(depth, receives.maxSegments()), true);
            rollback.commit();
        }
        slots = new SlotRing(memory.address(), depth, receives.maxSegments());
        barrier = new ReceivePostBarrier(rpc, slots, memory::unmap);
        context.progressAgent().countSrqs(1);
    }

    @Override
    public void submit() {
        assert HeldLocks.none();
        lock.lock();
        try {
            forward();
            if (udQueuePairs > 0 && !closed) {
                barrier.expect(posted);
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void awaitReceivesPosted() {
        barrier.await();
    }

    @Override
    public void close() {
        lock.run(() -> closed = true);
        context.progressAgent().countSrqs(-1);
        barrier.close();
        context.rpc().callQuietly(new Free(id));
    }

    int id() {
        return id;
    }

    SlotRing slots() {
        return slots;
    }

    /** Counts the running UD QPs that use this SRQ. Only they need a post to wait for the proxy. */
    void countUdQueuePairs(int change) {
        lock.run(() -> {
            udQueuePairs += change;
            if (udQueuePairs == 0) {
                barrier.reset();
            }
        });
    }

    /** Moves a completed receive to the receive queue of the QP that used it. */
    void moveTo(int slot, WorkQueue target) {
        assert target.completionQueue().lock().isHeldByCurrentThread();
        lock.lock();
        try {
            receives.moveTo(slot, target);
        } finally {
            lock.unlock();
        }
    }

    /** Posts a receive again, because its message came to a receive queue that has failed. */
    void repost(int slot, WorkQueue failed) {
        assert failed.completionQueue().lock().isHeldByCurrentThread();
        lock.run(() -> {
            receives.putBack(slot);
            forward();
        });
    }

    private void forward() {
        assert lock.isHeldByCurrentThread();
        if (!closed) {
            for (int slot = receives.take(); slot != SrqWorkQueue.NONE; slot = receives.take()) {
                WorkRequest receive = receives.get(slot);
                bounceBuffers.writeSegments(slots.slot(slot), receive, 0, receive.length(), false);
                slots.setSlotOf(posted++, slot);
            }
            slots.setPosted(posted);
            doorbells.announcePosts(id);
        }
    }
}
