package org.jdapl.internal.openib.queue;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.VerbsDevice;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ibv_srq}, guarded by its pool's lock. Few devices can resize one, so it is made with room to grow, and receives
 * beyond that wait in the pool until others have completed. A work request's id is negative: this queue's number in the
 * upper half, and the pool's slot in the lower.
 */
public final class VerbsSrq implements DeviceSrq {
    private static final int GROWTH = 4;
    private static final int LEAST_ENTRIES = 1024;

    final long srq;
    final int entries;

    private final VerbsDevice device;
    private final SrqWorkQueue pool;
    private final QueueLock lock;
    private final WorkRequestList chain;
    private final int number;
    private final Map<Registration, Object> kept = new HashMap<>();
    private int inDevice;
    private boolean stopped;

    public VerbsSrq(VerbsDevice device, long pd, SrqWorkQueue pool) {
        this.device = device;
        this.pool = pool;
        lock = pool.lock();
        entries =
                Math.min(device.attributes().objects().srqDepth(), Math.max(LEAST_ENTRIES, GROWTH * pool.slotCount()));
        ByteBuffer attributes = VerbsLibrary.struct(VerbsAbi.SrqInitAttr.SIZE)
                .putInt(VerbsAbi.SrqInitAttr.MAX_WR, entries)
                .putInt(VerbsAbi.SrqInitAttr.MAX_SGE, pool.maxSegments());
        try (Rollback rollback = new Rollback()) {
            chain = new WorkRequestList();
            rollback.add(chain::free);
            srq = VerbsLibrary.created(
                    device.verbs.ibv_create_srq(pd, attributes.array()),
                    "create a shared receive queue of " + entries + " entries on " + device.port);
            rollback.commit();
        }
        int free = Integer.MIN_VALUE;
        while (device.sharedQueues.get(free) != null) {
            free++;
        }
        number = free;
        device.sharedQueues.put(number, this);
    }

    static boolean isItsId(long id) {
        return id < 0;
    }

    static int numberIn(long id) {
        return (int) (id >> Integer.SIZE);
    }

    @Override
    public void submit() {
        lock.lock();
        try {
            feed();
        } finally {
            lock.unlock();
        }
    }

    /**
     * With a queue lock: accounts for a completion.
     *
     * @param receives where its receive goes, or null to use that again
     */
    void completed(long id, @Nullable WorkQueue receives) {
        lock.lock();
        try {
            inDevice--;
            if (receives == null) {
                pool.putBack((int) id);
            } else {
                pool.moveTo((int) id, receives);
            }
            feed();
        } finally {
            lock.unlock();
        }
    }

    /** Keeps closed memory mapped if a receive names some. See {@link VerbsCompletionQueue#settle}. */
    void keepIfNeeded(Registration closed, Object memory) {
        lock.run(() -> {
            kept.put(closed, memory);
            kept.keySet().removeIf(region -> !pool.uses(region));
        });
    }

    @Override
    public void close() {
        lock.run(() -> stopped = true);
        device.sharedQueues.remove(number);
        device.freed(device.verbs.ibv_destroy_srq(srq), "a shared receive queue");
        chain.free();
        kept.clear();
    }

    private void feed() {
        while (!stopped && inDevice < Math.min(entries, pool.available())) {
            chain.clear();
            for (; inDevice < Math.min(entries, pool.available()) && !chain.isFull(); inDevice++) {
                int slot = pool.take();
                chain.append(((long) number << Integer.SIZE) | slot, pool.get(slot));
            }
            int error = device.functions.postSharedReceive(srq, chain.first(), chain.refusedOut());
            if (error != 0) {
                stopped = true;
                device.fail(
                        EventType.ADAPTER_CATASTROPHIC,
                        VerbsLibrary.failure(Math.abs(error), "post to a shared receive queue")
                                .getMessage());
            }
        }
    }
}
