package org.jdapl.internal.common.device;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * The data path's lock: one compare-and-set to take, one plain store to release, and no allocation. It is not
 * reentrant, and is never held around a handler or a sleep. Hold one completion queue's at a time, but for {@link #tryLock}.
 */
public final class QueueLock {
    private static final int SPINS = 200;
    private static final int YIELDS = 20;
    private static final long NAP_NANOS = 20_000;
    private static final VarHandle HELD;
    private static final VarHandle WAITERS;

    static {
        try {
            HELD = MethodHandles.lookup().findVarHandle(QueueLock.class, "held", int.class);
            WAITERS = MethodHandles.lookup().findVarHandle(QueueLock.class, "waiters", int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("QueueLock has lost a field", e);
        }
    }

    private volatile int held;
    private volatile int waiters;

    public void lock() {
        if (!tryLock()) {
            lockContended();
        }
    }

    /** Gives way to waiting threads, or a spinning poller would starve those that post. */
    public boolean tryLock() {
        return waiters == 0 && HELD.compareAndSet(this, 0, 1);
    }

    public void unlock() {
        HELD.setRelease(this, 0);
    }

    /** Waits until whoever holds the lock now has let go. Later holders see what the caller did before. */
    public void passThrough() {
        lock();
        unlock();
    }

    /** Runs a task of the control path with the lock. */
    public void run(Runnable task) {
        lock();
        try {
            task.run();
        } finally {
            unlock();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // The holder may be waiting for this CPU.
    private void lockContended() {
        // Earlier waiters get a head start, but only so long: one of them may have lost its CPU.
        for (int spin = 0; spin < SPINS && waiters != 0; spin++) {
            Thread.onSpinWait();
        }
        WAITERS.getAndAdd(this, 1);
        for (long attempt = 0; held != 0 || !HELD.compareAndSet(this, 0, 1); attempt++) {
            if (attempt < SPINS) {
                Thread.onSpinWait();
            } else if (attempt < SPINS + YIELDS) {
                Thread.yield();
            } else {
                LockSupport.parkNanos(this, NAP_NANOS);
            }
        }
        WAITERS.getAndAdd(this, -1);
    }
}
