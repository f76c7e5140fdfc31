package org.jdapl.internal.proxy.client;

import org.jdapl.internal.common.device.QueueLock;
import org.jdapl.internal.common.device.ReceivePool;
import org.jdapl.internal.common.device.SharedQueue;
import org.jdapl.internal.common.device.WorkQueue;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.common.os.Mapping;
import org.jdapl.internal.common.os.MemoryFiles;
import org.jdapl.internal.common.os.Undo;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreatePool;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Slots;

/** Hands the receives of a shared queue to the proxy. Guarded by the pool's lock. */
final class PoolFeed implements SharedQueue {
    final int id;
    final Slots slots;

    private final ProxyDevice device;
    private final ReceivePool pool;
    private final QueueLock lock;
    private final Mapping memory;
    private final Stager stager = new Stager();
    private final Uptake uptake;
    private long posted;
    private int datagramPairs;
    private boolean closed;

    PoolFeed(ProxyDevice device, int zone, ReceivePool pool) {
        this.device = device;
        this.pool = pool;
        lock = pool.lock();
        // It has room for any resize. Pages come when they are touched.
        int depth = device.attributes().objects().sharedQueueDepth();
        try (Envelope reply = device.link.exchange(new CreatePool(zone, pool.slotCount(), pool.maxSegments()), null);
                Undo undo = new Undo()) {
            Created created = (Created) reply.message();
            id = created.id();
            undo.add(() -> device.link.tell(new Free(created.id())));
            memory = MemoryFiles.map(reply.requireFile(), Slots.bytes(depth, pool.maxSegments()), true);
            undo.commit();
        }
        slots = new Slots(memory.address(), depth, pool.maxSegments());
        uptake = new Uptake(device.link, slots);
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
            for (int slot = pool.take(); slot != ReceivePool.NONE; slot = pool.take()) {
                WorkRequest receive = pool.get(slot);
                stager.describe(slots.slot(slot), receive, 0, receive.length(), false);
                slots.list(posted++, slot);
            }
            slots.setPosted(posted);
            device.board.announcePosts(id);
        }
    }
}
