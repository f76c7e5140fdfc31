package org.jdapl.internal.common.config;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.jvm.LogBackend;
import org.jspecify.annotations.Nullable;

/**
 * Passes lines to the logging back end on a thread that lives only while there are some. Lines are made under the
 * library's locks, and a back end may take a second to start, or block on a full pipe for ever.
 */
final class LogQueue {
    private static final int CAPACITY = 10_000;
    private static final long START_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(20);
    private static final long WRITE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    @GuardedBy("this")
    private final Queue<Line> lines = new ArrayDeque<>();

    @GuardedBy("this")
    private long dropped;

    @GuardedBy("this")
    private @Nullable Thread writer;

    /** The latest writer, which may be about to end. */
    private volatile @Nullable Thread lastWriter;

    private volatile boolean backendStarted;

    /** When the back end was last called. */
    private volatile long calledAt;

    private record Line(
            Level level, String message, @Nullable Throwable failure) {}

    /** Queues a line, or counts it as dropped if the back end is far behind. */
    synchronized void add(Level level, String message, @Nullable Throwable failure) {
        if (lines.size() < CAPACITY) {
            lines.add(new Line(level, message, failure));
        } else {
            dropped++;
        }
        startWriter();
    }

    /**
     * Waits until the lines are written and the thread has ended, or until an interrupt. The time limit counts from the
     * start of a call that is stuck, so a back end that blocks delays only the first flush.
     */
    void flush() {
        startWriter();
        Thread thread = lastWriter;
        if (thread == null || thread == Thread.currentThread()) {
            return;
        }
        long start = System.nanoTime();
        while (thread.isAlive() && !Thread.currentThread().isInterrupted()) {
            boolean started = backendStarted;
            long now = System.nanoTime();
            if (!started) {
                start = now;
            }
            if (Math.max(now - start, now - calledAt) > (started ? WRITE_TIMEOUT_NANOS : START_TIMEOUT_NANOS)) {
                return;
            }
            Backoff.park(POLL_NANOS);
        }
    }

    private synchronized void startWriter() {
        if (writer == null && !lines.isEmpty()) {
            try {
                Thread thread = Threads.daemon("log", this::write);
                calledAt = System.nanoTime();
                thread.start();
                writer = thread;
                lastWriter = thread;
            } catch (DatException noThread) {
                // The lines wait for the next line or flush.
            }
        }
    }

    private void write() {
        LogBackend.start();
        calledAt = System.nanoTime();
        backendStarted = true;
        for (Line line = next(); line != null; line = next()) {
            calledAt = System.nanoTime();
            LogBackend.write(line.level(), line.message(), line.failure());
        }
    }

    private synchronized @Nullable Line next() {
        if (lines.isEmpty() && dropped > 0) {
            lines.add(new Line(Level.WARNING, dropped + " lines were dropped, because logging did not keep up", null));
            dropped = 0;
        }
        if (lines.isEmpty()) {
            writer = null;
        }
        return lines.poll();
    }
}
