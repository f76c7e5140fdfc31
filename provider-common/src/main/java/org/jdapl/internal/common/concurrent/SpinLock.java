package org.jdapl.internal.common.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.VarHandles;
import org.jspecify.annotations.Nullable;

/**
 * A test-and-test-and-set spin lock. Acquiring it costs one compare-and-set, releasing it costs one store, and neither
 * allocates. The lock is not reentrant, and its holder must not sleep.
 */
public final class SpinLock {
    private static final int SPINS = 200;
    private static final int YIELDS = 20;
    private static final long PARK_NANOS = 20_000;
    private static final VarHandle HELD = VarHandles.handle(MethodHandles.lookup(), "held", int.class);
    private static final VarHandle WAITERS = VarHandles.handle(MethodHandles.lookup(), "waiters", int.class);

    private volatile int held;
    private volatile int waiters;

    /** Recorded only while assertions are on. */
    private @Nullable Thread holder;

    public void lock() {
        assert !isHeldByCurrentThread() : "a spin lock is not reentrant";
        acquire();
        assert recordAcquire();
    }

    public void unlock() {
        assert recordRelease() : "the current thread does not hold this spin lock";
        release();
    }

    /** Waits until the thread that holds the lock now has released it. */
    public void awaitCurrentHolder() {
        lock();
        unlock();
    }

    /** Runs a task under the lock. */
    public void run(Runnable task) {
        lock();
        try {
            task.run();
        } finally {
            unlock();
        }
    }

    /** Computes a value under the lock. */
    public <T> T call(Supplier<T> task) {
        lock();
        try {
            return task.get();
        } finally {
            unlock();
        }
    }

    /** For {@code assert} statements only, since the holder is not recorded while assertions are off. */
    public boolean isHeldByCurrentThread() {
        return holder == Thread.currentThread();
    }

    /** Acquires the lock without recording the holder, for {@link QueueLock}, which keeps its own record. */
    void acquire() {
        if (!tryAcquire()) {
            acquireContended();
        }
    }

    /** Fails while other threads wait, because a thread that polls in a loop would otherwise starve those that post. */
    boolean tryAcquire() {
        return waiters == 0 && HELD.compareAndSet(this, 0, 1);
    }

    void release() {
        HELD.setRelease(this, 0);
    }

    /** Backs off after a failed attempt: first by spinning, then by yielding, and in the end by parking. */
    @SuppressWarnings("ThreadPriorityCheck") // The holder may be waiting for this CPU.
    static void pause(long attempt) {
        if (attempt < SPINS) {
            Thread.onSpinWait();
        } else if (attempt < SPINS + YIELDS) {
            Thread.yield();
        } else {
            LockSupport.parkNanos(PARK_NANOS);
        }
    }

    private void acquireContended() {
        // Earlier waiters go first, but only for a while, because one of them may have lost its CPU.
        for (int spin = 0; spin < SPINS && waiters != 0; spin++) {
            Thread.onSpinWait();
        }
        WAITERS.getAndAdd(this, 1);
        for (long attempt = 0; held != 0 || !HELD.compareAndSet(this, 0, 1); attempt++) {
            pause(attempt);
        }
        WAITERS.getAndAdd(this, -1);
    }

    private boolean recordAcquire() {
        holder = Thread.currentThread();
        return HeldLocks.acquired();
    }

    private boolean recordRelease() {
        if (!isHeldByCurrentThread()) {
            return false;
        }
        holder = null;
        return HeldLocks.released();
    }
}
