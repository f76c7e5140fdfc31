package org.jdapl.internal.channel.wait;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Threads;

/**
 * Decides which thread takes the events of a network's dispatcher, by the pattern of leader and followers. An
 * application's thread that polls or waits becomes the <em>leader</em> if there is none, so that no second thread stands
 * between an event and that thread. A thread that cannot lead is a <em>follower</em>, which the leader wakes up. The
 * network's own thread leads whenever the application leaves followers behind, or stays away for a millisecond.
 */
public final class Progress {
    private static final int EVENTS_PER_POLL = 64;
    private static final long ABSENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final Duration FOREVER = Duration.ofNanos(Deadline.FOREVER_NANOS);

    private final EventDispatcher events;
    private final EventHandler handler;
    private final Runnable onClosed;
    private final Thread thread = Threads.daemon("channel-events", this::run);
    private final AtomicBoolean led = new AtomicBoolean();
    private final AtomicInteger followers = new AtomicInteger();
    private final AtomicLong sleeps = new AtomicLong();

    /** Whether the application has tried to lead since the network's thread last looked. */
    private volatile boolean applicationActive;

    /** Whether the network's thread sleeps, with no timer, until the leader resigns. */
    private volatile boolean awaitsResignation;

    /**
     * Takes over a dispatcher.
     *
     * @param handler runs on any thread, but on one at a time. It must not wait
     * @param onClosed runs on the network's thread once the dispatcher has closed
     */
    public Progress(EventDispatcher events, EventHandler handler, Runnable onClosed) {
        this.events = events;
        this.handler = event -> handle(handler, event);
        this.onClosed = onClosed;
        // A waiter has done its own spinning by the time that it leads.
        events.setSpinLimit(Duration.ZERO);
    }

    public void start() {
        thread.start();
    }

    /** Closes the dispatcher, and waits for the network's thread to end. */
    public void close() {
        events.close();
        LockSupport.unpark(thread);
        Threads.join(thread);
    }

    /** Takes the events that are there, unless another thread leads. The caller holds no lock. */
    public void poll() {
        if (tryLeadAsApplication()) {
            try {
                events.poll(handler, EVENTS_PER_POLL);
            } catch (DatException e) {
                requireClosed(e);
            } finally {
                resign();
            }
        }
    }

    public void countSleep() {
        sleeps.incrementAndGet();
    }

    /** Returns how often threads of the application have gone to sleep. */
    public long sleeps() {
        return sleeps.get();
    }

    /** Says that something needs events promptly, but will not take them itself. */
    public void addFollower() {
        followers.incrementAndGet();
        if (!led.get()) {
            LockSupport.unpark(thread);
        }
    }

    public void removeFollower() {
        followers.decrementAndGet();
    }

    /** A virtual thread never leads in its sleep, since the dispatcher would wake it by way of another thread anyway. */
    boolean tryLeadToSleep() {
        return !Threads.isCurrentVirtual() && !events.isClosed() && tryLeadAsApplication();
    }

    /** Waits for events as the leader, and handles them. */
    void awaitEvents(Duration timeout) throws InterruptedException {
        try {
            events.await(handler, EVENTS_PER_POLL, timeout);
        } catch (DatException e) {
            requireClosed(e);
        }
    }

    void wakeUpLeader() {
        events.wakeUp();
    }

    void resign() {
        led.set(false);
        if (awaitsResignation || followers.get() > 0) {
            LockSupport.unpark(thread);
        }
    }

    private boolean tryLeadAsApplication() {
        if (!applicationActive) {
            applicationActive = true;
        }
        return tryLead();
    }

    private boolean tryLead() {
        return !led.get() && led.compareAndSet(false, true);
    }

    private void run() {
        Runnable leadOnce = this::leadOnce;
        while (!events.isClosed()) {
            if (applicationActive && followers.get() == 0) {
                applicationActive = false;
                Backoff.park(this, ABSENCE_NANOS);
            } else if (tryLead()) {
                Log.runLoggingFailure(leadOnce);
            } else {
                awaitsResignation = true;
                if (led.get()) {
                    Backoff.park(this, Deadline.FOREVER_NANOS);
                }
                awaitsResignation = false;
            }
            // Nothing uses interrupts to stop this thread, and a set flag would keep it from sleeping.
            Thread.interrupted();
        }
        onClosed.run();
    }

    private void leadOnce() {
        try {
            awaitEvents(FOREVER);
        } catch (InterruptedException e) {
            // The loop goes on.
        } finally {
            led.set(false);
        }
    }

    private void requireClosed(DatException failure) {
        if (!events.isClosed()) {
            throw failure;
        }
    }

    /** The leader may be serving another channel than the one that has failed, so it must not get the exception. */
    private static void handle(EventHandler handler, Event event) {
        try {
            handler.onEvent(event);
        } catch (RuntimeException | AssertionError e) {
            Log.taskFailed(e);
        }
    }
}
