package org.jdapl.internal.common.os;

import java.security.PrivilegedAction;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/** Creates and joins the library's threads, which are daemons whose names start with {@code jdapl-}. */
public final class Threads {
    private static final String PREFIX = "jdapl-";

    private Threads() {}

    /**
     * Returns a thread that has not been started. If the system has no room for it, its start throws
     * {@code INSUFFICIENT_RESOURCES}.
     */
    public static Thread daemon(String name, Runnable body) {
        return new Daemon(null, name, body);
    }

    /**
     * Returns a daemon that serves the whole process. It takes no class loader, thread group or access-control context
     * from the calling thread, which may belong to an application that is unloaded before this library is.
     */
    @SuppressWarnings("removal") // Up to Java 23, a new thread otherwise refers to every class loader on the stack.
    public static Thread detached(String name, Runnable body) {
        return java.security.AccessController.doPrivileged((PrivilegedAction<Thread>) () -> {
            ThreadGroup root = Thread.currentThread().getThreadGroup();
            while (root.getParent() != null) {
                root = root.getParent();
            }
            Thread thread = new Daemon(root, name, body);
            thread.setContextClassLoader(Threads.class.getClassLoader());
            return thread;
        });
    }

    /**
     * Makes a call in which an executor may start a thread, and throws {@code INSUFFICIENT_RESOURCES} if it cannot.
     * From Java 21 on, an executor does not call the thread's own {@code start}.
     */
    public static <T> T starting(String name, Supplier<T> call) {
        try {
            return call.get();
        } catch (OutOfMemoryError e) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "cannot start the thread " + PREFIX + name + ": " + e.getMessage(),
                    e);
        }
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
        private final String role;

        Daemon(@Nullable ThreadGroup group, String role, Runnable body) {
            super(group, body, PREFIX + role, 0, false);
            this.role = role;
            setDaemon(true);
        }

        @Override
        @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It only calls the synchronized method.
        public void start() {
            starting(role, () -> {
                super.start();
                return this;
            });
        }

        @Override
        public void run() {
            try {
                super.run();
            } finally {
                // A field may refer to this thread long after it has ended.
                setContextClassLoader(null);
            }
        }
    }
}
