package org.jdapl.internal.jvm;

import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes lines to the logging back end on a thread that lives only while there are some. Lines are made under the
 * library's locks and on its event loops, and a back end may take a second to start, or block on a full pipe for ever.
 */
public final class LogQueue {
    private static final int CAPACITY = 10_000;
    private static final long START_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long WRITE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    // The class's monitor guards these three.
    private static final Queue<Line> LINES = new ArrayDeque<>();
    private static long dropped;
    private static boolean writing;

    /** The latest writer, which may have ended. */
    private static volatile @Nullable Writer writer;

    private static volatile boolean backendStarted;

    private record Line(
            Level level, String message, @Nullable Throwable failure) {}

    private LogQueue() {}

    /** Queues a line, or counts it as dropped if the back end is far behind. This method never waits or throws. */
    public static synchronized void add(Level level, String message, @Nullable Throwable failure) {
        if (LINES.size() < CAPACITY) {
            LINES.add(new Line(level, message, failure));
        } else {
            dropped++;
        }
        startWriter();
    }

    /**
     * Waits until the lines are written and the thread has ended, or until a time limit or an interrupt. After one
     * flush has reached the limit, the others do not wait until the back end has caught up.
     *
     * @param park sleeps for at most the given nanoseconds
     */
    public static void flush(LongConsumer park) {
        startWriter();
        Writer thread = writer;
        if (thread == null || thread == Thread.currentThread()) {
            return;
        }
        boolean starting = !backendStarted;
        long deadline = System.nanoTime() + (starting ? START_TIMEOUT_NANOS : WRITE_TIMEOUT_NANOS);
        while (thread.isAlive() && !thread.isBehind && !Thread.currentThread().isInterrupted()) {
            if (starting && backendStarted) {
                starting = false;
                deadline = System.nanoTime() + WRITE_TIMEOUT_NANOS;
            }
            if (System.nanoTime() - deadline > 0) {
                thread.isBehind = true;
            }
            park.accept(POLL_NANOS);
        }
    }

    private static synchronized void startWriter() {
        if (!writing && !LINES.isEmpty()) {
            try {
                Writer thread = new Writer();
                thread.start();
                writer = thread;
                writing = true;
            } catch (OutOfMemoryError noThread) {
                // The lines wait for the next line or flush.
            }
        }
    }

    private static synchronized @Nullable Line next() {
        if (LINES.isEmpty() && dropped > 0) {
            LINES.add(new Line(Level.WARNING, dropped + " lines were dropped, because logging did not keep up", null));
            dropped = 0;
        }
        writing = !LINES.isEmpty();
        return LINES.poll();
    }

    private static final class Writer extends Thread {
        volatile boolean isBehind;

        Writer() {
            super(null, null, "jdapl-log", 0, false);
            setDaemon(true);
        }

        @Override
        public void run() {
            LogBackend.start();
            backendStarted = true;
            for (Line line = next(); line != null; line = next()) {
                LogBackend.write(line.level(), line.message(), line.failure());
            }
            // A field refers to this thread long after it has ended.
            setContextClassLoader(null);
        }
    }
}
