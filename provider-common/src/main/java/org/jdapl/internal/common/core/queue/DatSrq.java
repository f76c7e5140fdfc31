package org.jdapl.internal.common.core.queue;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.core.memory.ZoneContext;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jspecify.annotations.Nullable;

/** A shared receive queue (SRQ). The lock of its work queue guards its state, and may be taken under a queue lock. */
public final class DatSrq extends Resource implements SharedReceiveQueue {
    private final ZoneContext zone;
    private final AdapterContext adapter;
    private final DeviceSrq deviceSrq;

    private final int maxSegments;
    private final Receives workQueue;
    private final QueueLock lock;
    private final WorkRequestBuilder builder;

    /** The receive queues of the endpoints that use this SRQ. */
    private final Set<CompletingQueue> receiveQueues = new LinkedHashSet<>();

    private volatile int depth;
    private volatile int lowWatermark;
    private int outstanding;

    private DatSrq(ZoneContext zone, int depth, int maxSegments) {
        super(Kind.SHARED_RECEIVE_QUEUE, zone.resource());
        this.zone = zone;
        adapter = zone.adapter();
        this.depth = checkedDepth(depth);
        Checks.range("maxSegments", maxSegments, 1, adapter.attributes().maxSharedReceiveSegments());
        this.maxSegments = maxSegments;
        workQueue = new Receives(
                depth,
                maxSegments,
                zone.spareSegments(maxSegments, adapter.attributes().maxSharedReceiveSegments()));
        builder = new WorkRequestBuilder(this, zone, maxSegments, workQueue.maxSegments());
        lock = workQueue.lock();
        deviceSrq = zone.domain().createSrq(workQueue);
    }

    public static DatSrq create(ZoneContext zone, int depth, int maxSegments) {
        return zone.resource()
                .create(
                        () -> new DatSrq(zone, depth, maxSegments),
                        created -> {
                            created.dependOn(zone.resource());
                            return created;
                        },
                        unused -> unused.deviceSrq.close());
    }

    @Override
    public ProtectionZone zone() {
        return zone.protectionZone();
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public int maxSegments() {
        return maxSegments;
    }

    @Override
    public int outstanding() {
        lock.lock();
        try {
            requireOpen();
            return outstanding;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public int available() {
        progressDispatchers();
        lock.lock();
        try {
            return workQueue.available();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public boolean tryPostReceive(LocalMemoryRegion region, long offset, long length, long cookie) {
        lock.lock();
        try {
            WorkRequest receive = workQueue.begin(cookie);
            if (receive == null) {
                return false;
            }
            builder.addLocal(receive, region, offset, length);
            workQueue.post();
        } finally {
            lock.unlock();
        }
        deviceSrq.submit();
        deviceSrq.awaitReceivesPosted();
        return true;
    }

    @Override
    public boolean tryPostReceive(SegmentList segments, long cookie) {
        lock.lock();
        try {
            WorkRequest receive = workQueue.begin(cookie);
            if (receive == null) {
                return false;
            }
            builder.addLocal(receive, segments);
            workQueue.post();
        } finally {
            lock.unlock();
        }
        deviceSrq.submit();
        deviceSrq.awaitReceivesPosted();
        return true;
    }

    @Override
    public void resize(int newDepth) {
        requireOpen();
        checkedDepth(newDepth);
        lock.run(() -> {
            if (newDepth < Math.max(outstanding, lowWatermark)) {
                throw new DatException(
                        ReturnType.INVALID_STATE,
                        this + " cannot shrink to " + newDepth + ": it has " + outstanding
                                + " receives outstanding, and a low watermark of " + lowWatermark);
            }
            workQueue.growTo(newDepth);
            depth = newDepth;
        });
    }

    @Override
    public void setLowWatermark(int receives) {
        progressDispatchers();
        lock.run(() -> {
            Checks.range("the low watermark", receives, 0, depth);
            lowWatermark = receives;
            workQueue.onMoved();
        });
    }

    @Override
    public int lowWatermark() {
        return lowWatermark;
    }

    public ZoneContext zoneContext() {
        return zone;
    }

    public DeviceSrq deviceSrq() {
        return deviceSrq;
    }

    void addReceiveQueue(CompletingQueue queue) {
        assert holdsControlLock();
        receiveQueues.add(queue);
    }

    void removeReceiveQueue(CompletingQueue queue) {
        assert holdsControlLock();
        receiveQueues.remove(queue);
    }

    /** Frees the slots of receives whose events have been taken, or never will be. */
    void freeSlots(int receives) {
        lock.lock();
        outstanding -= receives;
        lock.unlock();
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        freeLater(deviceSrq::close);
    }

    /**
     * Polls the EVDs of the SRQ's endpoints, so that messages which have arrived count as having used their receives.
     */
    private void progressDispatchers() {
        List<DatEvd> dispatchers;
        synchronized (control) {
            requireOpen();
            dispatchers = receiveQueues.stream()
                    .map(CompletingQueue::dispatcher)
                    .distinct()
                    .toList();
        }
        dispatchers.forEach(DatEvd::progressIfOpen);
    }

    private int checkedDepth(int depth) {
        Checks.range(
                "the depth of a shared receive queue",
                depth,
                1,
                adapter.attributes().maxSharedReceiveDepth());
        return depth;
    }

    private void reportLowWatermark(int watermark) {
        adapter.scheduler().execute(() -> {
            if (!isClosed()) {
                adapter.reportAsync(
                        EventType.LOW_WATERMARK, this, this + " has fewer than " + watermark + " receives available");
            }
        });
    }

    private final class Receives extends SrqWorkQueue {
        Receives(int slots, int maxSegments, int spareSegments) {
            super(slots, maxSegments, spareSegments);
        }

        /** Returns a receive to which the caller adds memory, or null if the SRQ is full. */
        @Nullable
        WorkRequest begin(long cookie) {
            assert lock().isHeldByCurrentThread();
            requireOpen();
            if (outstanding >= depth) {
                return null;
            }
            next().begin(Operation.RECEIVE, cookie, CompletionFlags.DEFAULT);
            return next();
        }

        void post() {
            assert lock().isHeldByCurrentThread();
            commit();
            outstanding++;
        }

        void growTo(int slots) {
            assert lock().isHeldByCurrentThread();
            ensureCapacity(slots);
        }

        @Override
        protected void onMoved() {
            assert lock().isHeldByCurrentThread();
            int watermark = lowWatermark;
            if (available() < watermark) {
                lowWatermark = 0;
                reportLowWatermark(watermark);
            }
        }
    }
}
