package org.jdapl.internal.scif.queue;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.os.HeldLocks;
import org.jspecify.annotations.Nullable;

/**
 * A shared receive queue. Channel ends take a receive from it as each message arrives, and wait in order while it is
 * empty.
 */
public final class ScifSrq implements DeviceSrq {
    private final SrqWorkQueue posted;

    /** The lock of the posted receives, which also guards the waiters. */
    private final QueueLock lock;

    private final Queue<Responder> waiters = new ArrayDeque<>();
    private volatile boolean hasWaiters;

    public ScifSrq(SrqWorkQueue posted) {
        this.posted = posted;
        lock = posted.lock();
    }

    /**
     * Moves a receive to a queue pair's receive queue, and returns false if there is none.
     *
     * @param waiter is told of the next post if there is no receive. It is null for a datagram, which does not wait
     */
    boolean supply(WorkQueue receives, @Nullable Responder waiter) {
        assert receives.completionQueue().lock().isHeldByCurrentThread();
        lock.lock();
        try {
            int slot = posted.take();
            if (slot != SrqWorkQueue.NONE) {
                posted.moveTo(slot, receives);
            } else if (waiter != null && !waiter.waitingOnSrq) {
                waiter.waitingOnSrq = true;
                waiters.add(waiter);
                hasWaiters = true;
            }
            return slot != SrqWorkQueue.NONE;
        } finally {
            lock.unlock();
        }
    }

    void removeWaiter(Responder waiter) {
        lock.run(() -> waiters.remove(waiter));
    }

    @Override
    public void submit() {
        assert HeldLocks.none();
        for (Responder waiter = nextWaiter(); waiter != null; waiter = nextWaiter()) {
            waiter.srqReceivePosted();
        }
    }

    @Override
    public void close() {}

    /** Removes and returns the first waiter, if there is a receive for it. */
    private @Nullable Responder nextWaiter() {
        if (!hasWaiters) {
            return null;
        }
        lock.lock();
        try {
            Responder waiter = posted.available() > 0 ? waiters.poll() : null;
            if (waiter != null) {
                waiter.waitingOnSrq = false;
            }
            hasWaiters = !waiters.isEmpty();
            return waiter;
        } finally {
            lock.unlock();
        }
    }
}
