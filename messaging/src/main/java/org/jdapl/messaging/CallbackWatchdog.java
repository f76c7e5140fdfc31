package org.jdapl.messaging;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.jvm.LogQueue;
import org.jspecify.annotations.Nullable;

/** Logs a callback that blocks the messenger's thread. Its own thread lives only while callbacks are being run. */
final class CallbackWatchdog {
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int PERIODS_UNTIL_WARNING = 4;

    private final String name;
    private final Thread watched;

    /** Counts the starts and the ends of callbacks, and so is odd during one. */
    private final AtomicLong steps = new AtomicLong();

    private final AtomicBoolean watching = new AtomicBoolean();
    private volatile boolean closed;
    private @Nullable Thread thread;

    CallbackWatchdog(String name, Thread watched) {
        this.name = name;
        this.watched = watched;
    }

    /** Runs an item's callbacks on the watched thread. */
    void publish(CompletionOrder.Item item) {
        steps.incrementAndGet();
        try {
            if (!watching.get() && !closed && watching.compareAndSet(false, true)) {
                start();
            }
            item.publish();
        } finally {
            steps.lazySet(steps.get() + 1);
        }
    }

    /** Is called on the watched thread. */
    void close() {
        closed = true;
        if (thread != null) {
            LockSupport.unpark(thread);
            Threads.join(thread);
        }
    }

    private void start() {
        try {
            thread = Threads.daemon("messenger-watchdog", this::watch);
            thread.start();
        } catch (DatException | OutOfMemoryError noThread) {
            // The callback must run all the same.
            watching.set(false);
        }
    }

    private void watch() {
        long seen = steps.get();
        int periods = 0;
        while (!closed) {
            Backoff.park(this, PERIOD_NANOS);
            long current = steps.get();
            periods = current == seen ? periods + 1 : 0;
            seen = current;
            if (periods >= PERIODS_UNTIL_WARNING && current % 2 == 0) {
                watching.set(false);
                // A callback that has just begun may still have seen the flag set.
                if (steps.get() == seen || !watching.compareAndSet(false, true)) {
                    return;
                }
            } else if (periods == PERIODS_UNTIL_WARNING) {
                warn();
            }
        }
    }

    private void warn() {
        Throwable place = new IllegalStateException("the stack of " + watched.getName());
        place.setStackTrace(watched.getStackTrace());
        LogQueue.add(
                System.Logger.Level.WARNING,
                "a callback has blocked the messenger " + name + " for a second; until it returns, no future completes "
                        + "and no peer gets an answer; run blocking code on an executor,"
                        + " for example with thenRunAsync or subscribe",
                place);
    }
}
