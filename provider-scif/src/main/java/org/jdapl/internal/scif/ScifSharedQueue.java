package org.jdapl.internal.scif;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jdapl.internal.common.device.QueueLock;
import org.jdapl.internal.common.device.ReceivePool;
import org.jdapl.internal.common.device.SharedQueue;
import org.jdapl.internal.common.device.WorkQueue;
import org.jspecify.annotations.Nullable;

/** A shared receive queue: lanes take from its pool as messages come, and stand in line while that is empty. */
final class ScifSharedQueue implements SharedQueue {
    private final ReceivePool pool;
    private final QueueLock lock;
    private final Queue<ResponderLane> line = new ArrayDeque<>();
    private volatile boolean anyInLine;

    ScifSharedQueue(ReceivePool pool) {
        this.pool = pool;
        lock = pool.lock();
    }

    /**
     * With the queue's lock: moves a receive to it, if there is one.
     *
     * @param lane to be told of the next post otherwise; null for a datagram, which does not wait
     */
    boolean supply(WorkQueue receives, @Nullable ResponderLane lane) {
        lock.lock();
        try {
            int slot = pool.take();
            if (slot != ReceivePool.NONE) {
                pool.moveTo(slot, receives);
            } else if (lane != null && !lane.inLine) {
                lane.inLine = true;
                line.add(lane);
                anyInLine = true;
            }
            return slot != ReceivePool.NONE;
        } finally {
            lock.unlock();
        }
    }

    void forget(ResponderLane lane) {
        lock.run(() -> line.remove(lane));
    }

    @Override
    public void submit() {
        for (ResponderLane lane = nextInLine(); lane != null; lane = nextInLine()) {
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

    private @Nullable ResponderLane nextInLine() {
        if (!anyInLine) {
            return null;
        }
        lock.lock();
        try {
            ResponderLane lane = pool.available() > 0 ? line.poll() : null;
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
