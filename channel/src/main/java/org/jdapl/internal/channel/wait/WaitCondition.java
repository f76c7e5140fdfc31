package org.jdapl.internal.channel.wait;

import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jdapl.internal.common.concurrent.AdaptiveSpin;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.InterruptHook;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Something that threads, selectors and futures wait for, such as a message to read or room to write. Whoever may have
 * made it true calls {@link #signal}, unless that is a peer, which answers a {@link WakeUpRequest} instead.
 *
 * <p>Threads wait one at a time, each in its <em>turn</em>. A wait spins, and then sleeps: on the request's futex if it
 * can, since the peer then wakes it up directly, and otherwise in a {@link Sleeper}.
 */
public abstract class WaitCondition {
    /** Reading the clock costs more than a check. */
    private static final int CHECKS_PER_CLOCK = 16;

    /** A peer can undo a wake-up that goes through its memory, so no sleep there lasts for ever. */
    private static final long LONGEST_FUTEX_SLEEP_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Progress progress;
    private final ReentrantLock turn = new ReentrantLock();
    private final AdaptiveSpin spin;
    private final Sleeper sleeper;
    private final Watchers watchers = new Watchers();
    private volatile @Nullable WakeUpRequest sleptOn;

    // These belong to the thread whose turn it is.
    private @Nullable Futex futex;
    private @Nullable InterruptHook interrupts;

    protected WaitCondition(Progress progress, long spinNanos) {
        this.progress = progress;
        spin = new AdaptiveSpin(spinNanos);
        sleeper = new Sleeper(progress);
    }

    /** Tells whether the call that waits is worth trying again. Any thread may ask, and no lock is needed. */
    public abstract boolean isReady();

    /** Returns how to ask the peer for a wake-up, or null if an event or this process makes the condition true. */
    protected abstract @Nullable WakeUpRequest wakeUpRequest();

    /** Tells whether a wait should take the network's events itself, because its latency counts. */
    protected boolean isUrgent() {
        return true;
    }

    /** Asks the peer for a {@link #signal}. See {@link WakeUpRequest#arm} for the result. */
    public final boolean requestSignal() {
        WakeUpRequest request = wakeUpRequest();
        return request != null && request.arm(WakeUpRequest.DOORBELL);
    }

    /** Wakes up whatever waits. This never blocks. */
    public final void signal() {
        VarHandle.fullFence();
        endFutexSleep();
        sleeper.wakeUp();
        watchers.signal();
    }

    /** Makes each signal run an action, which must not block. */
    public final void addWatcher(Runnable watcher) {
        watchers.add(watcher);
    }

    public final void removeWatcher(Runnable watcher) {
        watchers.remove(watcher);
    }

    /** Returns false if other threads keep their turns until the deadline. Otherwise {@link #endTurn} must follow. */
    public final boolean takeTurn(long deadline) throws InterruptedException {
        return turn.tryLock() || turn.tryLock(Deadline.left(deadline), TimeUnit.NANOSECONDS);
    }

    public final void endTurn() {
        turn.unlock();
    }

    /** Waits in this thread's turn until the condition may be true. Returns false once the deadline has passed. */
    public final boolean await(long deadline) throws InterruptedException {
        assert turn.isHeldByCurrentThread();
        requireNoInterrupt();
        long start = System.nanoTime();
        if (deadline - start <= 0) {
            return false;
        }
        long allowed = Threads.isCurrentVirtual() ? 0 : spin.begin();
        if (allowed > 0 && spinUntil(start + Math.min(allowed, deadline - start))) {
            spin.succeeded(start, allowed);
            return true;
        }
        spin.failed(allowed);
        for (boolean settled = false; !isReady(); ) {
            requireNoInterrupt();
            long left = Deadline.left(deadline);
            if (left <= 0) {
                return false;
            }
            long before = System.nanoTime();
            sleep(left, settled);
            // After a short sleep the request may have been taken and stored anew.
            settled = !settled && System.nanoTime() - before >= WakeUpRequest.SETTLE_NANOS;
        }
        return true;
    }

    private boolean spinUntil(long end) {
        boolean needsEvents = wakeUpRequest() == null;
        for (int checks = 1; !isReady(); checks++) {
            if (needsEvents) {
                progress.poll();
            }
            if (checks % CHECKS_PER_CLOCK == 0 && Deadline.left(end) <= 0) {
                return false;
            }
            Thread.onSpinWait();
        }
        return true;
    }

    private void sleep(long nanos, boolean settled) throws InterruptedException {
        sleeper.prepare();
        try {
            WakeUpRequest request = wakeUpRequest();
            boolean onFutex = request != null && !Threads.isCurrentVirtual();
            sleptOn = onFutex ? request : null;
            long limit = onFutex ? Math.min(nanos, LONGEST_FUTEX_SLEEP_NANOS) : nanos;
            if (request != null && request.arm(onFutex ? WakeUpRequest.FUTEX : WakeUpRequest.DOORBELL) && !settled) {
                WakeUpRequest.spinForElidedFence();
                limit = Math.min(limit, WakeUpRequest.SETTLE_NANOS);
            }
            // Another thread may have moved the channel to a new connection since the request was looked up.
            if (isReady() || wakeUpRequest() != request) {
                return;
            }
            progress.countSleep();
            if (request != null && onFutex) {
                sleepOn(request, limit);
            } else if (isUrgent()) {
                sleeper.sleep(limit);
            } else {
                sleeper.park(limit);
            }
        } finally {
            sleptOn = null;
            sleeper.finish();
        }
    }

    private void sleepOn(WakeUpRequest request, long nanos) {
        if (futex == null || interrupts == null) {
            futex = new Futex();
            interrupts = new InterruptHook(this::endFutexSleep);
        }
        try {
            interrupts.enter();
            request.sleep(futex, nanos);
        } finally {
            interrupts.leave();
        }
    }

    private void endFutexSleep() {
        WakeUpRequest request = sleptOn;
        if (request != null) {
            request.endSleep();
        }
    }

    private static void requireNoInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("interrupted while waiting on a channel");
        }
    }
}
