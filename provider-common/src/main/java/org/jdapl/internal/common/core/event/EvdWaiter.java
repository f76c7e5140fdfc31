package org.jdapl.internal.common.core.event;

import java.util.concurrent.locks.LockSupport;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.AdaptiveSpin;
import org.jdapl.internal.common.concurrent.InterruptHook;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/** The state of the one thread that may wait on an EVD. The thread spins first, and then sleeps in the device. */
final class EvdWaiter {
    /** Reading the clock costs as much as a poll, so the clock is read only once in this many polls. */
    private static final int POLLS_PER_CLOCK = 16;

    private final Resource dispatcher;
    private final CompletionQueue completionQueue;
    private final QueueLock lock;
    private final EventQueue events;
    private final AdaptiveSpin spin;
    private final InterruptHook interrupts;

    /** The number of events that the waiting thread needs, or 0 if no thread waits. */
    private int threshold;

    private boolean asleep;
    private @Nullable Thread parked;
    private boolean wakeUpPending;
    private boolean aborted;
    private long sleeps;

    EvdWaiter(Resource dispatcher, CompletionQueue completionQueue, EventQueue events, long spinNanos) {
        this.dispatcher = dispatcher;
        this.completionQueue = completionQueue;
        this.events = events;
        spin = new AdaptiveSpin(spinNanos);
        lock = completionQueue.lock();
        interrupts = new InterruptHook(() -> lock.run(this::wakeSleeper));
    }

    boolean isWaiting() {
        assert lock.isHeldByCurrentThread();
        return threshold != 0;
    }

    /**
     * Tells whether enough events arrived in time. The queue lock is released during the wait, and held again on
     * return.
     */
    boolean await(int wanted, long nanos) throws InterruptedException {
        assert lock.isHeldByCurrentThread();
        requireNoInterrupt();
        threshold = wanted;
        try {
            if (events.size() >= wanted) {
                return true;
            }
            // A poll whose handler is running on another thread must take nothing from a waiting thread.
            events.run().interrupt();
            return spinThenSleep(nanos);
        } finally {
            threshold = 0;
            aborted = false;
        }
    }

    void eventQueued() {
        assert lock.isHeldByCurrentThread();
        if (asleep && isSatisfied()) {
            wakeSleeper();
        }
    }

    void wakeUp() {
        assert lock.isHeldByCurrentThread();
        wakeUpPending = true;
        wakeSleeper();
    }

    void setSpinLimit(long nanos) {
        spin.setLimit(nanos);
    }

    /** Makes the current wait, if there is one, fail. */
    void abortWait() {
        assert lock.isHeldByCurrentThread();
        aborted = isWaiting();
        wakeSleeper();
    }

    long sleeps() {
        assert lock.isHeldByCurrentThread();
        return sleeps;
    }

    static DatException unwaitable(Resource dispatcher) {
        return new DatException(ReturnType.INVALID_STATE, dispatcher + " has been made unwaitable");
    }

    /** Wakes the waiting thread and waits until it has left. The EVD is closed, so no other wait can begin. */
    void awaitExit() {
        assert !lock.isHeldByCurrentThread();
        Backoff.until(() -> !wakeIfWaiting(), Long.MAX_VALUE);
    }

    boolean wakeIfWaiting() {
        lock.lock();
        try {
            wakeSleeper();
            return isWaiting();
        } finally {
            lock.unlock();
        }
    }

    private boolean spinThenSleep(long nanos) throws InterruptedException {
        assert lock.isHeldByCurrentThread();
        long start = 0;
        long spinStart = 0;
        long allowed = 0;
        boolean spinning = false;
        for (long polls = 0; ; polls++) {
            boolean moved = completionQueue.progress();
            // Events that arrived before the wait began end it even if they are unsignalled.
            boolean satisfied = events.size() >= threshold && (polls == 0 || events.wakes());
            if (spinning && (satisfied || moved)) {
                spin.succeeded(spinStart, allowed);
            }
            if (satisfied) {
                return true;
            }
            if (wakeUpPending) {
                wakeUpPending = false;
                return false;
            }
            if (!spinning || moved || polls % POLLS_PER_CLOCK == 0) {
                requireNoInterrupt();
                long now = System.nanoTime();
                start = polls == 0 ? now : start;
                if (now - start >= nanos) {
                    spin.failed(spinning && !moved ? allowed : 0);
                    return false;
                }
                if (polls == 0 || moved) {
                    spinStart = now;
                    allowed = spin.begin();
                    spinning = allowed > 0;
                }
                if (spinning && now - spinStart >= allowed) {
                    spinning = false;
                    spin.failed(allowed);
                }
                if (!spinning && !moved) {
                    block(nanos - (now - start));
                }
            }
            lock.unlock();
            Thread.onSpinWait();
            lock.lock();
            if (dispatcher.isClosed()) {
                throw dispatcher.abortFailure();
            }
            if (aborted) {
                throw unwaitable(dispatcher);
            }
        }
    }

    private boolean isSatisfied() {
        assert lock.isHeldByCurrentThread();
        return events.size() >= threshold && events.wakes();
    }

    private void block(long nanos) {
        assert lock.isHeldByCurrentThread();
        if (Threads.isCurrentVirtual()) {
            park(nanos);
        } else if (completionQueue.arm() && !isSatisfied()) {
            sleep(nanos);
        }
    }

    /** Parks a virtual thread. A sleep in the device would pin its carrier, so the device's thread polls instead. */
    private void park(long nanos) {
        assert lock.isHeldByCurrentThread();
        completionQueue.requestAsyncProgress(true);
        if (!isSatisfied()) {
            asleep = true;
            sleeps++;
            parked = Thread.currentThread();
            lock.unlock();
            Backoff.park(this, nanos);
            lock.lock();
            asleep = false;
            parked = null;
        }
        completionQueue.requestAsyncProgress(false);
    }

    private void sleep(long nanos) {
        assert lock.isHeldByCurrentThread();
        asleep = true;
        sleeps++;
        lock.unlock();
        try {
            Backoff.assertMaySleep();
            interrupts.enter();
            completionQueue.sleep(nanos);
        } finally {
            interrupts.leave();
            lock.lock();
            asleep = false;
        }
    }

    private void wakeSleeper() {
        assert lock.isHeldByCurrentThread();
        if (asleep) {
            asleep = false;
            if (parked != null) {
                LockSupport.unpark(parked);
            } else {
                completionQueue.wake();
            }
        }
    }

    private static void requireNoInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("interrupted while waiting for an event");
        }
    }
}
