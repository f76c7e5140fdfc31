package org.jdapl.internal.common.device;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jdapl.internal.common.os.Fields;
import org.jdapl.internal.common.os.ProcessFence;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * The data path's lock. It is not reentrant, and is never held around a handler or a sleep. Hold one completion queue's at
 * a time, but for {@link #tryLock}.
 *
 * <p>An atomic instruction waits for all earlier stores, which in a stream is a cache miss for each message. So a thread
 * that has had the lock to itself for long gets a seat, and then enters with a plain store: it marks its seat as taken,
 * and looks whether the seat is still the favoured one. Any other thread takes the spin lock, ends the favour, runs a
 * {@link ProcessFence}, and waits until the seat is free. One of the two then sees the other's store.
 */
public final class QueueLock {
    private static final int FIRST_STREAK = 1024;

    /** How much longer a streak must be after each time that an application's threads have met. */
    private static final int SETBACK = 8;

    private static final long LONGEST_STREAK = 1L << 50;
    private static final VarHandle TAKEN = Fields.handle(MethodHandles.lookup(), Seat.class, "taken", boolean.class);
    private static final Seat NO_SEAT = new Seat(null);

    private final SpinLock spin = new SpinLock();

    /** A seat keeps its owner, who may come late to mark it. They are made now, since the data path allocates nothing. */
    private final Seat seats = new Seat(new Seat(new Seat(null)));

    private final int setback;
    private volatile Seat favoured = NO_SEAT;

    // Changed with the spin lock, once no seat is taken
    private Seat lastFavoured = NO_SEAT;
    private boolean spinLocked;
    private @Nullable Thread lastHolder;
    private long streak;
    private long streakNeeded;

    private static final class Seat {
        final @Nullable Seat next;

        @Nullable
        Thread owner;

        boolean taken;

        Seat(@Nullable Seat next) {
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
        Seat seat = favoured;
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
    public void passThrough() {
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

    boolean favoursThisThread() {
        return favoured.owner == Thread.currentThread();
    }

    private boolean trySeat() {
        Seat seat = favoured;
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
        Seat seat = favoured;
        if (seat != NO_SEAT) {
            favoured = NO_SEAT;
            ProcessFence.run();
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
        Seat seat = seats;
        while (seat != null && seat.owner != null && seat.owner != thread && seat.owner.isAlive()) {
            seat = seat.next;
        }
        if (seat != null && ProcessFence.isAvailable() && !Threads.isOurs(thread) && !Threads.isCurrentVirtual()) {
            seat.owner = thread;
            lastFavoured = seat;
            favoured = seat;
        }
    }
}
