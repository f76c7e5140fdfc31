package org.jdapl.internal.openib.queue;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.port.QueueMemory;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ibv_srq}, guarded by the lock of its {@link SrqWorkQueue}. Few devices can resize an SRQ, so it is created
 * with room to grow, and further receives wait in the work queue until others have completed.
 *
 * <p>The id of a work request has the SRQ's number, which is negative, in its upper half, and the slot of the work
 * queue in its lower half.
 */
public final class VerbsSrq implements DeviceSrq {
    private static final int GROWTH = 4;
    private static final int MIN_ENTRIES = 1024;

    private final LibIbverbs verbs = VerbsLibrary.get();
    private final VerbsDeviceContext device;
    private final ContextOps ops;
    private final SrqWorkQueue work;
    private final QueueLock lock;
    private final Mapping wrMemory;
    private final WorkRequestList wrList;
    private final long srq;
    private final int entries;
    private final int number;
    private final Map<Registration, Object> retainedMemory = new HashMap<>();

    /** The number of receives that the device holds. */
    private int submitted;

    private boolean stopped;

    public VerbsSrq(VerbsDeviceContext device, long pd, SrqWorkQueue work) {
        this.device = device;
        ops = device.ops();
        this.work = work;
        lock = work.lock();
        try (Rollback rollback = new Rollback()) {
            wrMemory = Mapping.anonymous(WorkRequestList.BYTES);
            rollback.add(wrMemory::unmap);
            wrList = new WorkRequestList(wrMemory.address(), device.isIwarp());
            device.requireAlive("create a shared receive queue");
            int size = entriesFor(device, work.slotCount());
            long created = tryCreate(pd, size);
            if (created == 0) {
                // Only the room to grow may be missing.
                size = Math.min(size, work.slotCount());
                created = tryCreate(pd, size);
            }
            if (created == 0) {
                throw device.failures()
                        .creation(
                                Errno.last(),
                                "create a shared receive queue of " + size + " entries",
                                QueueMemory.ofSrq(size, work.maxSegments()));
            }
            srq = created;
            entries = size;
            rollback.commit();
        }
        number = device.queues().addSrq(this);
    }

    /** Returns the size, with room to grow, of the {@code ibv_srq} for a depth. */
    public static int entriesFor(VerbsDeviceContext device, int depth) {
        return Math.min(device.attributes().objects().srqDepth(), Math.max(MIN_ENTRIES, GROWTH * depth));
    }

    static boolean isSrqId(long id) {
        return id < 0;
    }

    static int numberIn(long id) {
        return (int) (id >> Integer.SIZE);
    }

    /** Returns the address of the {@code ibv_srq}. */
    long address() {
        return srq;
    }

    int entries() {
        return entries;
    }

    @Override
    public void submit() {
        lock.lock();
        try {
            postToDevice();
        } finally {
            lock.unlock();
        }
    }

    /**
     * Handles the completion of a receive. The caller holds the lock of the CQ that it was polled from.
     *
     * @param receives the work queue that the receive moves to, or null to post the receive again
     */
    void complete(long id, @Nullable WorkQueue receives) {
        lock.lock();
        try {
            submitted--;
            if (receives == null) {
                work.putBack((int) id);
            } else {
                work.moveTo((int) id, receives);
            }
            postToDevice();
        } finally {
            lock.unlock();
        }
    }

    /** Keeps a closed region mapped while a receive uses it. See {@link VerbsCompletionQueue#regionClosed}. */
    void retainIfInUse(Registration closed, Object memory) {
        lock.run(() -> {
            retainedMemory.put(closed, memory);
            retainedMemory.keySet().removeIf(region -> !work.uses(region));
        });
    }

    @Override
    public void close() {
        lock.run(() -> stopped = true);
        device.queues().removeSrq(number);
        device.freeAfterQueuePairs(() -> verbs.ibv_destroy_srq(srq), "a shared receive queue");
        wrMemory.unmap();
        lock.run(retainedMemory::clear);
    }

    private long tryCreate(long pd, int size) {
        ByteBuffer attributes = VerbsLibrary.struct(VerbsAbi.SrqInitAttr.SIZE)
                .putInt(VerbsAbi.SrqInitAttr.MAX_WR, size)
                .putInt(VerbsAbi.SrqInitAttr.MAX_SGE, work.maxSegments());
        return verbs.ibv_create_srq(pd, attributes.array());
    }

    private void postToDevice() {
        assert lock.isHeldByCurrentThread();
        while (!stopped && submitted < Math.min(entries, work.available())) {
            wrList.clear();
            for (; submitted < Math.min(entries, work.available()) && !wrList.isFull(); submitted++) {
                int slot = work.take();
                wrList.append(((long) number << Integer.SIZE) | slot, work.get(slot));
            }
            int error = ops.postSharedReceive(srq, wrList.first(), wrList.badWrOut());
            if (error != 0) {
                stopped = true;
                device.reportFailure(
                        EventType.ADAPTER_CATASTROPHIC,
                        Errno.failure(Math.abs(error), "post to a shared receive queue")
                                .getMessage());
            }
        }
    }
}
