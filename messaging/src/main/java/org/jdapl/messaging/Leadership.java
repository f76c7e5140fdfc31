package org.jdapl.messaging;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.internal.common.os.Backoff;
import org.jspecify.annotations.Nullable;

/**
 * Decides which thread takes a messenger's events, by the pattern of leader and followers. A thread of the application
 * that waits becomes the <em>leader</em> if there is none. A thread that cannot lead is a <em>follower</em>, and sleeps
 * on its future. The messenger's own thread leads for followers and callbacks, and whenever the application stays away.
 */
final class Leadership {
    // The own thread checks whether the application has gone, the more rarely the longer that has been at work.
    private static final long SHORTEST_ABSENCE_NANOS = TimeUnit.MICROSECONDS.toNanos(125);
    private static final long LONGEST_ABSENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Thread ownThread;
    private final Runnable endWait;
    private final AtomicBoolean led = new AtomicBoolean();
    private final AtomicInteger followers = new AtomicInteger();

    /** The thread that waits for the own thread to resign. */
    private final AtomicReference<@Nullable Thread> successor = new AtomicReference<>();

    private volatile boolean ownThreadLeads;

    /** Whether the application has tried to lead since the own thread last looked. */
    private volatile boolean applicationActive;

    /** Whether the own thread has to lead next. */
    private volatile boolean called;

    /** Whether the own thread sleeps, with no timer, until the leader resigns. */
    private volatile boolean awaitsResignation;

    /** Whether the leader has been woken up since it last looked for work. */
    private volatile boolean woken;

    /** @param endWait ends the leader's wait for events, or else its next wait */
    Leadership(Thread ownThread, Runnable endWait) {
        this.ownThread = ownThread;
        this.endWait = endWait;
    }

    boolean tryLeadAsApplication() {
        if (!applicationActive) {
            applicationActive = true;
        }
        return tryLead();
    }

    /**
     * Asks the own thread for the lead, if that has it, and waits a moment for it. A follower would cost two wake-ups for
     * each event, and leave a long transfer to a thread that has to find a CPU.
     */
    boolean tryTakeOver(CompletableFuture<?> awaited, long nanos) {
        if (!ownThreadLeads || !successor.compareAndSet(null, Thread.currentThread())) {
            return false;
        }
        try {
            wakeUpLeader();
            long deadline = System.nanoTime() + Math.min(nanos, LONGEST_ABSENCE_NANOS);
            while (!tryLead()) {
                long left = deadline - System.nanoTime();
                if (left <= 0 || awaited.isDone() || Thread.currentThread().isInterrupted()) {
                    return false;
                }
                Backoff.park(this, left);
            }
            return true;
        } finally {
            successor.set(null);
        }
    }

    /** Returns on the own thread once that leads. */
    void awaitTurn() {
        long absence = SHORTEST_ABSENCE_NANOS;
        while (true) {
            // A callback may have set the flag, which would keep this thread from sleeping.
            Thread.interrupted();
            if (successor.get() != null) {
                Backoff.park(this, SHORTEST_ABSENCE_NANOS);
            } else if (applicationActive && !called && followers.get() <= 0) {
                applicationActive = false;
                Backoff.park(this, absence);
                absence = Math.min(2 * absence, LONGEST_ABSENCE_NANOS);
            } else if (tryLead()) {
                if (called) {
                    called = false;
                }
                ownThreadLeads = true;
                return;
            } else {
                awaitsResignation = true;
                if (led.get()) {
                    Backoff.park(this, Long.MAX_VALUE);
                }
                awaitsResignation = false;
            }
        }
    }

    void resignAsOwnThread() {
        ownThreadLeads = false;
        led.set(false);
        LockSupport.unpark(successor.get());
    }

    void resignAsApplication() {
        led.set(false);
        if (awaitsResignation || called || followers.get() > 0) {
            LockSupport.unpark(ownThread);
        }
    }

    /** The leader calls this before it looks for work. */
    void clearWakeUp() {
        if (woken) {
            woken = false;
        }
    }

    /** Makes the leader look for work. If there is no leader, the own thread leads within a millisecond. */
    void wakeUpLeader() {
        if (led.get() && !woken) {
            woken = true;
            endWait.run();
        }
    }

    /** Makes the own thread lead as soon as it can, without waiting for the application to stay away. */
    void callOwnThread() {
        if (!called && Thread.currentThread() != ownThread) {
            called = true;
            applicationActive = false;
            unparkUnlessLed();
        }
    }

    void addFollower() {
        followers.incrementAndGet();
        unparkUnlessLed();
    }

    void removeFollower() {
        followers.decrementAndGet();
    }

    private void unparkUnlessLed() {
        if (!led.get()) {
            LockSupport.unpark(ownThread);
        }
    }

    private boolean tryLead() {
        return !led.get() && led.compareAndSet(false, true);
    }
}
