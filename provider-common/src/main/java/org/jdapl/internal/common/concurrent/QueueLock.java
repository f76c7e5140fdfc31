package org.jdapl.internal.common.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Supplier;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.NotInlined;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.common.os.VarHandles;
import org.jspecify.annotations.Nullable;

/**
 * A biased spin lock whose bias is revoked with {@code membarrier}. It guards the data path. The lock is not reentrant,
 * and its holder must neither sleep nor call an application's handler. A thread that holds the lock of one completion
 * queue may take that of another only with {@link #tryLock}.
 *
 * <p>An atomic instruction waits for all earlier stores, which costs a stream of messages one cache miss each. So once
 * a thread has acquired the lock often enough in a row, the lock is biased to that thread. The thread then acquires it
 * with a plain store: it marks its bias slot as held, and checks that the lock is still biased to it. Any other
 * thread takes the spin lock, revokes the bias, runs a {@link Membarrier}, and waits until the slot is free. This is
 * Dekker's pattern with an asymmetric fence, so at least one of the two threads sees the other's store.
 */
public final class QueueLock {
    private static final int FIRST_BIAS_THRESHOLD = 1024;

    /** The factor by which the bias threshold grows each time that an application's thread revokes the bias. */
    private static final int REVOCATION_PENALTY = 8;

    private static final long MAX_BIAS_THRESHOLD = 1L << 50;
    private static final VarHandle HELD =
            VarHandles.handle(MethodHandles.lookup(), BiasSlot.class, "held", boolean.class);

    private final SpinLock spin = new SpinLock();

    /**
     * A slot keeps its owner while that thread lives, because the owner may still write to it after a revocation. The
     * slots are made in advance, since the data path allocates nothing.
     */
    private final BiasSlot slots = new BiasSlot(new BiasSlot(new BiasSlot(null)));

    private final int revocationPenalty;
    /** The thread that the lock is biased to, or null. Only that thread sets it, after it has set {@link #lastBias}. */
    private volatile @Nullable Thread biasedTo;

    // The next five change only under the spin lock, and while no bias slot is held.
    private BiasSlot lastBias = slots;
    private boolean spinLocked;
    private @Nullable Thread lastHolder;
    private long consecutiveAcquires;
    private long biasThreshold;

    /** Recorded only while assertions are on. */
    private @Nullable Thread holder;

    private static final class BiasSlot {
        final @Nullable BiasSlot next;

        @Nullable
        Thread owner;

        boolean held;

        BiasSlot(@Nullable BiasSlot next) {
            this.next = next;
        }
    }

    public QueueLock() {
        this(FIRST_BIAS_THRESHOLD, REVOCATION_PENALTY);
    }

    /** For tests, which need the bias to be granted and revoked all the time. */
    QueueLock(int biasThreshold, int revocationPenalty) {
        this.biasThreshold = biasThreshold;
        this.revocationPenalty = revocationPenalty;
    }

    public void lock() {
        if (!tryBiased()) {
            SlowPaths.lock(this);
        }
        assert recordAcquire() : "a queue lock is not reentrant";
    }

    /**
     * Acquires the lock only if it is biased to this thread. A hot method uses this first and leaves all else to a second
     * method, because code with no slow path inside it keeps its values in registers.
     */
    public boolean tryLockBiased() {
        boolean acquired = tryBiased();
        assert !acquired || recordAcquire() : "a queue lock is not reentrant";
        return acquired;
    }

    /** Releases the lock after {@link #tryLockBiased}. */
    public void unlockBiased() {
        assert recordRelease() : "the current thread does not hold this queue lock";
        HELD.setRelease(lastBias, false);
    }

    /** Fails while the lock is held, is waited for, or is biased to another thread. */
    public boolean tryLock() {
        boolean acquired = tryAcquire();
        assert !acquired || recordAcquire();
        return acquired;
    }

    public void unlock() {
        assert recordRelease() : "the current thread does not hold this queue lock";
        if (spinLocked) {
            SlowPaths.unlock(this);
        } else {
            HELD.setRelease(lastBias, false);
        }
    }

    /** For {@code assert} statements only, since the holder is not recorded while assertions are off. */
    public boolean isHeldByCurrentThread() {
        return holder == Thread.currentThread();
    }

    /**
     * Waits until the thread that holds the lock now has released it, like an RCU grace period. Later holders see all
     * that the caller did before this call.
     */
    public void awaitCurrentHolder() {
        lockForControl();
        unlock();
    }

    /** Runs a task of the control path under the lock. A revocation that this causes carries no penalty. */
    public void run(Runnable task) {
        lockForControl();
        try {
            task.run();
        } finally {
            unlock();
        }
    }

    /** Like {@link #run}, for a task with a result. */
    public <T> T call(Supplier<T> task) {
        lockForControl();
        try {
            return task.get();
        } finally {
            unlock();
        }
    }

    boolean isBiasedToCurrentThread() {
        return biasedTo == Thread.currentThread();
    }

    private boolean tryAcquire() {
        if (biasedTo != null) {
            return isBiasedToCurrentThread() && !lastBias.held && tryBiased();
        }
        // The caller may itself hold a slot whose bias is being revoked. The revoking thread then has the spin lock.
        if (!spin.tryAcquire()) {
            return false;
        }
        if (biasedTo != null) {
            spin.release();
            return false;
        }
        spinLocked = true;
        return true;
    }

    private boolean tryBiased() {
        // The slot is read first. If the lock is then biased to this thread, it has been so all along, and the slot is
        // its own.
        BiasSlot slot = lastBias;
        VarHandle.loadLoadFence();
        Thread current = Thread.currentThread();
        if (biasedTo != current) {
            return false;
        }
        // The store is opaque so that the compiler keeps it ahead of the load. The membarrier does that for the CPU.
        HELD.setOpaque(slot, true);
        if (biasedTo == current) {
            return true;
        }
        HELD.setRelease(slot, false);
        return false;
    }

    private void lockForControl() {
        if (!tryBiased()) {
            lockSlowly(false);
        }
        assert recordAcquire() : "a queue lock is not reentrant";
    }

    private void lockSlowly(boolean dataPath) {
        assert !isHeldByCurrentThread() : "a queue lock is not reentrant";
        spin.acquire();
        if (biasedTo != null) {
            BiasSlot slot = lastBias;
            biasedTo = null;
            Membarrier.run();
            for (long attempt = 0; (boolean) HELD.getAcquire(slot); attempt++) {
                // A virtual thread only spins. If it parked, it would lose its carrier while it has the spin lock.
                SpinLock.pause(Threads.isCurrentVirtual() ? 0 : attempt);
            }
            if (dataPath && !Threads.isOurs(Thread.currentThread())) {
                biasThreshold = Math.min(MAX_BIAS_THRESHOLD, biasThreshold * revocationPenalty);
            }
        }
        spinLocked = true;
    }

    private void unlockSlowly() {
        Thread current = Thread.currentThread();
        if (current != lastHolder) {
            lastHolder = current;
            consecutiveAcquires = 0;
        }
        if (++consecutiveAcquires >= biasThreshold) {
            consecutiveAcquires = 0;
            biasTo(current);
        }
        spinLocked = false;
        spin.release();
    }

    /** A virtual thread gets no bias: while it holds its slot, it could lose its carrier to one that spins for it. */
    private void biasTo(Thread thread) {
        BiasSlot slot = slots;
        while (slot != null && slot.owner != null && slot.owner != thread && slot.owner.isAlive()) {
            slot = slot.next;
        }
        if (slot != null && Membarrier.isAvailable() && !Threads.isOurs(thread) && !Threads.isCurrentVirtual()) {
            slot.owner = thread;
            lastBias = slot;
            biasedTo = thread;
        }
    }

    private boolean recordAcquire() {
        if (holder != null) {
            return false;
        }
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

    /** See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class SlowPaths extends NotInlined {
        static void lock(QueueLock lock) {
            lock.lockSlowly(true);
        }

        static void unlock(QueueLock lock) {
            lock.unlockSlowly();
        }
    }
}
