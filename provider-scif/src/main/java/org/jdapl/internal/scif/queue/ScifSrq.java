package org.jdapl.internal.scif.queue;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jspecify.annotations.Nullable;

/** A shared receive queue: lanes take from its pool as messages come, and stand in line while that is empty. */
public final class ScifSrq implements DeviceSrq {
    private final SrqWorkQueue pool;
    private final QueueLock lock;
    private final Queue<Responder> line = new ArrayDeque<>();
    private volatile boolean anyInLine;

    public ScifSrq(SrqWorkQueue pool) {
        this.pool = pool;
        lock = pool.lock();
    }

    /**
     * With the queue's lock: moves a receive to it, if there is one.
     *
     * @param lane to be told of the next post otherwise; null for a datagram, which does not wait
     */
    boolean supply(WorkQueue receives, @Nullable Responder lane) {
        lock.lock();
        try {
            int slot = pool.take();
            if (slot != SrqWorkQueue.NONE) {
                pool.moveTo(slot, receives);
            } else if (lane != null && !lane.inLine) {
                lane.inLine = true;
                line.add(lane);
                anyInLine = true;
            }
            return slot != SrqWorkQueue.NONE;
        } finally {
            lock.unlock();
        }
    }

    void forget(Responder lane) {
        lock.run(() -> line.remove(lane));
    }

    @Override
    public void submit() {
        for (Responder lane = nextInLine(); lane != null; lane = nextInLine()) {
            lane.queue.lock().lock();
            try {
                if (lane.queue.has(lane)) {
                    lane.receivesPosted();
                }
            } finally {
                lane.queue.lock().unlock();
            }
        }
    }

    @Override
    public void close() {}

    private @Nullable Responder nextInLine() {
        if (!anyInLine) {
            return null;
        }
        lock.lock();
        try {
            Responder lane = pool.available() > 0 ? line.poll() : null;
            if (lane != null) {
                lane.inLine = false;
            }
            anyInLine = !line.isEmpty();
            return lane;
        } finally {
            lock.unlock();
        }
    }
}
