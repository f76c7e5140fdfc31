package org.jdapl.internal.common.core.queue;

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
import org.jdapl.internal.common.core.DatPz;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.endpoint.DatEp;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jspecify.annotations.Nullable;

/** A shared receive queue. Its state belongs to the lock of its pool. */
public final class DatSrq extends Resource implements SharedReceiveQueue {
    public final DatPz zone;
    public final DeviceSrq deviceSrq;

    private final int maxSegments;
    private final Pool workQueue;
    private final QueueLock lock;
    private final WorkRequestBuilder builder;
    private volatile int depth;
    private volatile int lowWatermark;
    private int outstanding;

    public DatSrq(DatPz zone, int depth, int maxSegments) {
        super(Kind.SHARED_RECEIVE_QUEUE, zone.control);
        this.zone = zone;
        this.depth = checkedDepth(zone, depth);
        Checks.range("maxSegments", maxSegments, 1, zone.adapter.attributes.maxSharedReceiveSegments());
        this.maxSegments = maxSegments;
        workQueue = new Pool(
                depth,
                maxSegments,
                zone.adapter.spareSegments(maxSegments, zone.adapter.attributes.maxSharedReceiveSegments()));
        builder = new WorkRequestBuilder(this, zone, maxSegments, workQueue.maxSegments());
        lock = workQueue.lock();
        deviceSrq = zone.domain.createSrq(workQueue);
    }

    @Override
    public ProtectionZone zone() {
        return zone;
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
        return true;
    }

    @Override
    public void resize(int newDepth) {
        requireOpen();
        checkedDepth(zone, newDepth);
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

    /** With a queue lock: frees the places of receives whose events no longer count. */
    void freeSlots(int receives) {
        lock.lock();
        outstanding -= receives;
        lock.unlock();
    }

    @Override
    public void release() {
        deviceSrq.close();
    }

    /** Takes note of the messages that have come to its endpoints. */
    private void progressDispatchers() {
        synchronized (control) {
            requireOpen();
            dependents(DatEp.class)
                    .map(endpoint -> endpoint.resources().receives.dispatcher)
                    .distinct()
                    .forEach(DatEvd::size);
        }
    }

    private static int checkedDepth(DatPz zone, int depth) {
        Checks.range("the depth of a shared receive queue", depth, 1, zone.adapter.attributes.maxSharedReceiveDepth());
        return depth;
    }

    private void reportLowWatermark(int watermark) {
        zone.adapter.scheduler.execute(() -> {
            if (!isClosed()) {
                zone.adapter.reportAsync(
                        EventType.LOW_WATERMARK, this, this + " has fewer than " + watermark + " receives available");
            }
        });
    }

    private final class Pool extends SrqWorkQueue {
        Pool(int slots, int maxSegments, int spareSegments) {
            super(slots, maxSegments, spareSegments);
        }

        /** Returns a receive for the caller to give memory, or null if there is no room. */
        @Nullable
        WorkRequest begin(long cookie) {
            requireOpen();
            if (outstanding >= depth) {
                return null;
            }
            next().begin(Operation.RECEIVE, cookie, CompletionFlags.DEFAULT);
            return next();
        }

        void post() {
            commit();
            outstanding++;
        }

        void growTo(int slots) {
            ensureCapacity(slots);
        }

        @Override
        protected void onMoved() {
            int watermark = lowWatermark;
            if (available() < watermark) {
                lowWatermark = 0;
                reportLowWatermark(watermark);
            }
        }
    }
}
