package org.jdapl.internal.common.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.common.os.VarHandles;
import org.jspecify.annotations.Nullable;

/**
 * The data path's lock. It is not reentrant, and is never held around a handler or a sleep. Hold one completion queue's at
 * a time, but for {@link #tryLock}.
 *
 * <p>An atomic instruction waits for all earlier stores, which in a stream is a cache miss for each message. So a thread
 * that has had the lock to itself for long gets a seat, and then enters with a plain store: it marks its seat as taken,
 * and looks whether the seat is still the favoured one. Any other thread takes the spin lock, ends the favour, runs a
 * {@link Membarrier}, and waits until the seat is free. One of the two then sees the other's store.
 */
public final class QueueLock {
    private static final int FIRST_STREAK = 1024;

    /** How much longer a streak must be after each time that an application's threads have met. */
    private static final int SETBACK = 8;

    private static final long LONGEST_STREAK = 1L << 50;
    private static final VarHandle TAKEN =
            VarHandles.handle(MethodHandles.lookup(), BiasSlot.class, "taken", boolean.class);
    private static final BiasSlot NO_SEAT = new BiasSlot(null);

    private final SpinLock spin = new SpinLock();

    /** A seat keeps its owner, who may come late to mark it. They are made now, since the data path allocates nothing. */
    private final BiasSlot seats = new BiasSlot(new BiasSlot(new BiasSlot(null)));

    private final int setback;
    private volatile BiasSlot favoured = NO_SEAT;

    // Changed with the spin lock, once no seat is taken
    private BiasSlot lastFavoured = NO_SEAT;
    private boolean spinLocked;
    private @Nullable Thread lastHolder;
    private long streak;
    private long streakNeeded;

    private static final class BiasSlot {
        final @Nullable BiasSlot next;

        @Nullable
        Thread owner;

        boolean taken;

        BiasSlot(@Nullable BiasSlot next) {
            this.next = next;
        }
    }

    public QueueLock() {
        this(FIRST_STREAK, SETBACK);
    }

    /** For tests, which need the favour to come and go all the time. */
    QueueLock(int streakNeeded, int setback) {
        this.streakNeeded = streakNeeded;
        this.setback = setback;
    }

    public void lock() {
        if (!trySeat()) {
            lockSlowly(true);
        }
    }

    /** Fails while the lock is held, waited for, or favours another thread. */
    public boolean tryLock() {
        BiasSlot seat = favoured;
        if (seat != NO_SEAT) {
            return seat.owner == Thread.currentThread() && !seat.taken && trySeat();
        }
        // The caller may itself be in a seat that has just lost the favour, and then the spin lock is held.
        if (!spin.tryLock()) {
            return false;
        }
        if (favoured != NO_SEAT) {
            spin.unlock();
            return false;
        }
        spinLocked = true;
        return true;
    }

    public void unlock() {
        if (spinLocked) {
            unlockSlowly();
        } else {
            TAKEN.setRelease(lastFavoured, false);
        }
    }

    /** Waits until whoever holds the lock now has let go. Later holders see what the caller did before. */
    public void awaitCurrentHolder() {
        lockForControl();
        unlock();
    }

    /** Runs a task of the control path with the lock. */
    public void run(Runnable task) {
        lockForControl();
        try {
            task.run();
        } finally {
            unlock();
        }
    }

    boolean isBiasedToCurrentThread() {
        return favoured.owner == Thread.currentThread();
    }

    private boolean trySeat() {
        BiasSlot seat = favoured;
        if (seat.owner != Thread.currentThread()) {
            return false;
        }
        // Opaque, so that the compiler keeps it ahead of the load. The process fence does that for the CPU.
        TAKEN.setOpaque(seat, true);
        if (favoured == seat) {
            return true;
        }
        TAKEN.setRelease(seat, false);
        return false;
    }

    private void lockForControl() {
        if (!trySeat()) {
            lockSlowly(false);
        }
    }

    private void lockSlowly(boolean dataPath) {
        spin.lock();
        BiasSlot seat = favoured;
        if (seat != NO_SEAT) {
            favoured = NO_SEAT;
            Membarrier.run();
            for (long attempt = 0; (boolean) TAKEN.getAcquire(seat); attempt++) {
                // A virtual thread that paused would lose its carrier, and keep the spin lock meanwhile.
                SpinLock.pause(Threads.isCurrentVirtual() ? 0 : attempt);
            }
            if (dataPath && !Threads.isOurs(Thread.currentThread())) {
                streakNeeded = Math.min(LONGEST_STREAK, streakNeeded * setback);
            }
        }
        spinLocked = true;
    }

    private void unlockSlowly() {
        Thread holder = Thread.currentThread();
        if (holder != lastHolder) {
            lastHolder = holder;
            streak = 0;
        }
        if (++streak >= streakNeeded) {
            streak = 0;
            favour(holder);
        }
        spinLocked = false;
        spin.unlock();
    }

    /** Not a virtual thread, which may lose its carrier while seated to one that spins for the seat. */
    private void favour(Thread thread) {
        BiasSlot seat = seats;
        while (seat != null && seat.owner != null && seat.owner != thread && seat.owner.isAlive()) {
            seat = seat.next;
        }
        if (seat != null && Membarrier.isAvailable() && !Threads.isOurs(thread) && !Threads.isCurrentVirtual()) {
            seat.owner = thread;
            lastFavoured = seat;
            favoured = seat;
        }
    }
}
