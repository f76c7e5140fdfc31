package org.jdapl.internal.common.os;

/** The library's threads: named daemons. */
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

    /** Waits for a thread that has been told to end. An interrupt is kept for the caller's caller. */
    public static void join(Thread thread) {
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

    private static final class Daemon extends Thread {
        Daemon(String name, Runnable body) {
            super(null, body, name, 0, false);
        }
    }
}
