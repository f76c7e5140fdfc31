package org.jdapl.internal.common.core.event;

import java.util.concurrent.locks.LockSupport;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.InterruptHook;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/** The one thread that may wait on a dispatcher: it spins, then sleeps in the device. Guarded by the queue lock. */
final class EvdWaiter {
    /** Reading the clock costs as much as a poll, so it is read once in this many. */
    private static final int POLLS_PER_CLOCK = 16;

    private static final long EVICTION_NAP_NANOS = 50_000;

    private final Resource dispatcher;
    private final CompletionQueue completionQueue;
    private final QueueLock lock;
    private final EventQueue events;
    private final long spinNanos;
    private final InterruptHook interrupts;

    /** The events that the waiting thread needs, or 0 if there is none. */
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
        this.spinNanos = spinNanos;
        lock = completionQueue.lock();
        interrupts = new InterruptHook(() -> lock.run(this::wakeSleeper));
    }

    boolean isWaiting() {
        return threshold != 0;
    }

    /** Tells whether enough events came in time. It lets go of the lock meanwhile, and has it again at the end. */
    boolean await(int wanted, long nanos) throws InterruptedException {
        requireNoInterrupt();
        threshold = wanted;
        try {
            return events.size() >= wanted || spinThenSleep(nanos);
        } finally {
            threshold = 0;
            aborted = false;
        }
    }

    void eventQueued() {
        if (asleep && isSatisfied()) {
            wakeSleeper();
        }
    }

    void wakeUp() {
        wakeUpPending = true;
        wakeSleeper();
    }

    /** Makes the current wait, if there is one, fail. */
    void abortWait() {
        aborted = isWaiting();
        wakeSleeper();
    }

    long sleeps() {
        return sleeps;
    }

    static DatException unwaitable(Resource dispatcher) {
        return new DatException(ReturnType.INVALID_STATE, dispatcher + " has been made unwaitable");
    }

    /** Without the lock: returns once no thread waits. The dispatcher is closed, so none will come. */
    void awaitExit() {
        while (wakeIfWaiting()) {
            LockSupport.parkNanos(EVICTION_NAP_NANOS);
        }
    }

    private boolean wakeIfWaiting() {
        lock.lock();
        try {
            wakeSleeper();
            return isWaiting();
        } finally {
            lock.unlock();
        }
    }

    private boolean spinThenSleep(long nanos) throws InterruptedException {
        long start = 0;
        long spinStart = 0;
        boolean readClock = true;
        for (long polls = 0; ; polls++) {
            boolean moved = completionQueue.progress();
            // What had come before the wait began need not be of the kind that wakes.
            if (events.size() >= threshold && (polls == 0 || events.wakes())) {
                return true;
            }
            if (wakeUpPending) {
                wakeUpPending = false;
                return false;
            }
            if (readClock || moved || polls % POLLS_PER_CLOCK == 0) {
                requireNoInterrupt();
                long now = System.nanoTime();
                start = polls == 0 ? now : start;
                spinStart = polls == 0 || moved ? now : spinStart;
                if (now - start >= nanos) {
                    return false;
                }
                readClock = now - spinStart >= spinNanos;
                if (readClock && !moved) {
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
        return events.size() >= threshold && events.wakes();
    }

    private void block(long nanos) {
        if (Threads.isCurrentVirtual()) {
            park(nanos);
        } else if (completionQueue.arm() && !isSatisfied()) {
            sleep(nanos);
        }
    }

    /** A sleep in the device would hold a virtual thread's carrier, so the device's own thread keeps watch instead. */
    private void park(long nanos) {
        completionQueue.requestAsyncProgress(true);
        if (!isSatisfied()) {
            asleep = true;
            sleeps++;
            parked = Thread.currentThread();
            lock.unlock();
            LockSupport.parkNanos(this, nanos);
            lock.lock();
            asleep = false;
            parked = null;
        }
        completionQueue.requestAsyncProgress(false);
    }

    private void sleep(long nanos) {
        asleep = true;
        sleeps++;
        lock.unlock();
        try {
            interrupts.enter();
            completionQueue.sleep(nanos);
        } finally {
            interrupts.leave();
            lock.lock();
            asleep = false;
        }
    }

    private void wakeSleeper() {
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
