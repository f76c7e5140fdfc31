package org.jdapl.internal.common.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.internal.common.os.VarHandles;

/** One compare-and-set to take, one plain store to release, and no allocation. */
final class SpinLock {
    private static final int SPINS = 200;
    private static final int YIELDS = 20;
    private static final long NAP_NANOS = 20_000;
    private static final VarHandle HELD = VarHandles.handle(MethodHandles.lookup(), "held", int.class);
    private static final VarHandle WAITERS = VarHandles.handle(MethodHandles.lookup(), "waiters", int.class);

    private volatile int held;
    private volatile int waiters;

    void lock() {
        if (!tryLock()) {
            lockContended();
        }
    }

    /** Gives way to waiting threads, or a spinning poller would starve those that post. */
    boolean tryLock() {
        return waiters == 0 && HELD.compareAndSet(this, 0, 1);
    }

    void unlock() {
        HELD.setRelease(this, 0);
    }

    /** Lets a moment pass, which grows with the attempts. */
    @SuppressWarnings("ThreadPriorityCheck") // The holder may be waiting for this CPU.
    static void pause(long attempt) {
        if (attempt < SPINS) {
            Thread.onSpinWait();
        } else if (attempt < SPINS + YIELDS) {
            Thread.yield();
        } else {
            LockSupport.parkNanos(NAP_NANOS);
        }
    }

    private void lockContended() {
        // Earlier waiters get a head start, but only so long: one of them may have lost its CPU.
        for (int spin = 0; spin < SPINS && waiters != 0; spin++) {
            Thread.onSpinWait();
        }
        WAITERS.getAndAdd(this, 1);
        for (long attempt = 0; held != 0 || !HELD.compareAndSet(this, 0, 1); attempt++) {
            pause(attempt);
        }
        WAITERS.getAndAdd(this, -1);
    }
}
