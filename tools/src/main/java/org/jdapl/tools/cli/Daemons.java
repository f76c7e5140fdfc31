package org.jdapl.tools.cli;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Starts the command's own threads, none of which may keep the process alive. */
public final class Daemons {
    private Daemons() {}

    public static Thread start(String name, Runnable work) {
        Thread thread = create(name, work);
        thread.start();
        return thread;
    }

    /** Returns a pool that has a thread for each task that runs. */
    public static ExecutorService pool(String name) {
        return Executors.newCachedThreadPool(work -> create(name, work));
    }

    /** Interrupts the tasks of a pool, and waits for them to end even if this thread is interrupted too. */
    public static void stop(ExecutorService pool) {
        pool.shutdownNow();
        boolean interrupted = false;
        while (!pool.isTerminated()) {
            try {
                pool.awaitTermination(1, TimeUnit.DAYS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static Thread create(String name, Runnable work) {
        Thread thread = new Thread(work, "jdapl-" + name);
        thread.setDaemon(true);
        return thread;
    }
}
