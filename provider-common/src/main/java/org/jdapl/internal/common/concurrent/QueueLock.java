package org.jdapl.internal.common.concurrent;

import java.util.function.Supplier;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.NotInlined;
import org.jdapl.internal.common.os.Threads;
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
 *
 * <p>The lock is itself its first slot. A CPU that may not bypass stores speculatively, as under many hypervisors, makes
 * each later load wait for the address of a store, so a slot behind a reference would cost every post two more loads.
 * For the same reason, an object on the hottest path may be its own lock by extending this class.
 */
public class QueueLock extends BiasSlot {
    private static final int FIRST_BIAS_THRESHOLD = 1024;

    /** The factor by which the bias threshold grows each time that an application's thread revokes the bias. */
    private static final int REVOCATION_PENALTY = 8;

    private static final long MAX_BIAS_THRESHOLD = 1L << 50;

    private final SpinLock spin = new SpinLock();

    private final int revocationPenalty;

    // The next five change only under the spin lock, and while no bias slot is held.
    private BiasSlot lastBias = this;
    private boolean spinLocked;
    private @Nullable Thread lastHolder;
    private long consecutiveAcquires;
    private long biasThreshold;

    /** Recorded only while assertions are on. */
    private @Nullable Thread holder;

    public QueueLock() {
        this(FIRST_BIAS_THRESHOLD, REVOCATION_PENALTY);
    }

    /** For tests, which need the bias to be granted and revoked all the time. */
    QueueLock(int biasThreshold, int revocationPenalty) {
        // The slots are made in advance, since the data path allocates nothing.
        super(new BiasSlot(new BiasSlot(null)));
        this.biasThreshold = biasThreshold;
        this.revocationPenalty = revocationPenalty;
    }

    public final void lock() {
        if (!tryHold()) {
            SlowPaths.lock(this);
        }
        assert recordAcquire() : "a queue lock is not reentrant";
    }

    /**
     * Acquires the lock only if its first slot is biased to this thread. A hot method uses this first and leaves all else to a second
     * method, because code with no slow path inside it keeps its values in registers.
     */
    public final boolean tryLockBiased() {
        boolean acquired = tryHold();
        assert !acquired || recordAcquire() : "a queue lock is not reentrant";
        return acquired;
    }

    /** Releases the lock after {@link #tryLockBiased}. */
    public final void unlockBiased() {
        assert recordRelease() : "the current thread does not hold this queue lock";
        release();
    }

    /** Fails while the lock is held, is waited for, or is biased to another thread. */
    public final boolean tryLock() {
        boolean acquired = tryAcquire();
        assert !acquired || recordAcquire();
        return acquired;
    }

    public final void unlock() {
        assert recordRelease() : "the current thread does not hold this queue lock";
        if (spinLocked || lastBias != this) {
            SlowPaths.unlock(this);
        } else {
            release();
        }
    }

    /** For {@code assert} statements only, since the holder is not recorded while assertions are off. */
    public final boolean isHeldByCurrentThread() {
        return holder == Thread.currentThread();
    }

    /**
     * Waits until the thread that holds the lock now has released it, like an RCU grace period. Later holders see all
     * that the caller did before this call.
     */
    public final void awaitCurrentHolder() {
        lockForControl();
        unlock();
    }

    /** Runs a task of the control path under the lock. A revocation that this causes carries no penalty. */
    public final void run(Runnable task) {
        lockForControl();
        try {
            task.run();
        } finally {
            unlock();
        }
    }

    /** Like {@link #run}, for a task with a result. */
    public final <T> T call(Supplier<T> task) {
        lockForControl();
        try {
            return task.get();
        } finally {
            unlock();
        }
    }

    boolean isBiasedToCurrentThread() {
        return lastBias.biasedTo == Thread.currentThread();
    }

    private boolean tryAcquire() {
        BiasSlot slot = lastBias;
        if (slot.biasedTo != null) {
            return !slot.held && slot.tryHold();
        }
        // The caller may itself hold a slot whose bias is being revoked. The revoking thread then has the spin lock.
        if (!spin.tryAcquire()) {
            return false;
        }
        if (lastBias.biasedTo != null) {
            spin.release();
            return false;
        }
        spinLocked = true;
        return true;
    }

    private void lockForControl() {
        lockSlowly(false);
        assert recordAcquire() : "a queue lock is not reentrant";
    }

    private void lockSlowly(boolean dataPath) {
        assert !isHeldByCurrentThread() : "a queue lock is not reentrant";
        if (lastBias.tryHold()) {
            return;
        }
        spin.acquire();
        if (lastBias.biasedTo != null) {
            lastBias.revoke();
            if (dataPath && !Threads.isOurs(Thread.currentThread())) {
                biasThreshold = Math.min(MAX_BIAS_THRESHOLD, biasThreshold * revocationPenalty);
            }
        }
        spinLocked = true;
    }

    private void unlockSlowly() {
        if (!spinLocked) {
            lastBias.release();
            return;
        }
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
        BiasSlot slot = this;
        while (slot != null && slot.owner != null && slot.owner != thread && slot.owner.isAlive()) {
            slot = slot.next;
        }
        if (slot != null && Membarrier.isAvailable() && !Threads.isOurs(thread) && !Threads.isCurrentVirtual()) {
            slot.owner = thread;
            lastBias = slot;
            slot.biasedTo = thread;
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
