package org.jdapl.internal.proxy.client.queue;

import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.ProxyDevice;
import org.jdapl.internal.proxy.client.memory.BounceBuffers;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreatePool;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.SlotRing;

/** Hands the receives of a shared queue to the proxy. Guarded by the pool's lock. */
public final class SrqForwarder implements DeviceSrq {
    final int id;
    final SlotRing slots;

    private final ProxyDevice device;
    private final SrqWorkQueue pool;
    private final QueueLock lock;
    private final Mapping memory;
    private final BounceBuffers stager = new BounceBuffers();
    private final ReceivePostBarrier uptake;
    private long posted;
    private int datagramPairs;
    private boolean closed;

    public SrqForwarder(ProxyDevice device, int zone, SrqWorkQueue pool) {
        this.device = device;
        this.pool = pool;
        lock = pool.lock();
        // It has room for any resize. Pages come when they are touched.
        int depth = device.attributes().objects().srqDepth();
        try (Envelope reply = device.link.exchange(new CreatePool(zone, pool.slotCount(), pool.maxSegments()), null);
                Rollback rollback = new Rollback()) {
            Created created = (Created) reply.message();
            id = created.id();
            rollback.add(() -> device.link.tell(new Free(created.id())));
            memory = Memfd.map(reply.requireFile(), SlotRing.bytes(depth, pool.maxSegments()), true);
            rollback.commit();
        }
        slots = new SlotRing(memory.address(), depth, pool.maxSegments());
        uptake = new ReceivePostBarrier(device.link, slots);
        device.progress.countPools(1);
    }

    @Override
    public void submit() {
        lock.lock();
        try {
            feed();
            if (datagramPairs > 0 && !closed) {
                uptake.await(posted);
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        lock.run(() -> closed = true);
        device.progress.countPools(-1);
        device.link.tell(new Free(id));
        memory.unmap();
    }

    void countDatagramPairs(int change) {
        lock.run(() -> datagramPairs += change);
    }

    /** With a queue lock. */
    void moveTo(int slot, WorkQueue receives) {
        lock.lock();
        try {
            pool.moveTo(slot, receives);
        } finally {
            lock.unlock();
        }
    }

    /** With a queue lock: gives back a receive whose message came to a queue that has failed. */
    void postAgain(int slot) {
        lock.run(() -> {
            pool.putBack(slot);
            feed();
        });
    }

    private void feed() {
        if (!closed) {
            for (int slot = pool.take(); slot != SrqWorkQueue.NONE; slot = pool.take()) {
                WorkRequest receive = pool.get(slot);
                stager.describe(slots.slot(slot), receive, 0, receive.length(), false);
                slots.list(posted++, slot);
            }
            slots.setPosted(posted);
            device.board.announcePosts(id);
        }
    }
}
