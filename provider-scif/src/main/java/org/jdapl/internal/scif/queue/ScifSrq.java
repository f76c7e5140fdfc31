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
     * @param end to be told of the next post otherwise; null for a datagram, which does not wait
     */
    boolean supply(WorkQueue receives, @Nullable Responder end) {
        lock.lock();
        try {
            int slot = pool.take();
            if (slot != SrqWorkQueue.NONE) {
                pool.moveTo(slot, receives);
            } else if (end != null && !end.waitingOnSrq) {
                end.waitingOnSrq = true;
                line.add(end);
                anyInLine = true;
            }
            return slot != SrqWorkQueue.NONE;
        } finally {
            lock.unlock();
        }
    }

    void forget(Responder end) {
        lock.run(() -> line.remove(end));
    }

    @Override
    public void submit() {
        for (Responder end = nextInLine(); end != null; end = nextInLine()) {
            end.queue.lock().lock();
            try {
                if (end.queue.has(end)) {
                    end.receivesPosted();
                }
            } finally {
                end.queue.lock().unlock();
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
            Responder end = pool.available() > 0 ? line.poll() : null;
            if (end != null) {
                end.waitingOnSrq = false;
            }
            anyInLine = !line.isEmpty();
            return end;
        } finally {
            lock.unlock();
        }
    }
}
