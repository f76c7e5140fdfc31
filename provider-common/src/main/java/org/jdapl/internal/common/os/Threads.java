package org.jdapl.internal.common.os;

import java.util.concurrent.TimeUnit;

/** Creates and joins the library's threads, which are daemons whose names start with {@code jdapl-}. */
public final class Threads {
    private Threads() {}

    /** Returns a thread that has not been started. */
    public static Thread daemon(String name, Runnable body) {
        Thread thread = new Daemon("jdapl-" + name, body);
        thread.setDaemon(true);
        return thread;
    }

    public static boolean isOurs(Thread thread) {
        return thread instanceof Daemon;
    }

    /** Tells whether this is a virtual thread. Java 17 has no method for that. */
    public static boolean isCurrentVirtual() {
        return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
    }

    /** Waits for a thread that has been told to end. An interrupt does not end the wait, and is not lost. */
    public static void join(Thread thread) {
        Backoff.assertMaySleep();
        boolean interrupted = false;
        while (thread.isAlive() && thread != Thread.currentThread()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * Waits at most the given time for a thread to end, and returns false if that thread is another one that still runs.
     * An interrupt may end the wait early, and is not lost.
     */
    public static boolean join(Thread thread, long nanos) {
        Backoff.assertMaySleep();
        if (thread == Thread.currentThread()) {
            return true;
        }
        boolean interrupted = Thread.interrupted();
        try {
            TimeUnit.NANOSECONDS.timedJoin(thread, nanos);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }

    private static final class Daemon extends Thread {
        Daemon(String name, Runnable body) {
            super(null, body, name, 0, false);
        }
    }
}
