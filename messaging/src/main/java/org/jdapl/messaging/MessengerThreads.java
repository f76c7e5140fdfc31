package org.jdapl.messaging;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.os.Threads;

/** Creates the helper threads of messengers, and tells what the current thread may wait for. */
final class MessengerThreads {
    /** Never runs, and so owns no arena. A buffer that this thread may read is not confined. */
    static Thread outsider() {
        return Threads.daemon("outsider", () -> {});
    }

    private MessengerThreads() {}

    /** Returns an executor whose threads end after a second without work. */
    static ExecutorService pool(String name, int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads, threads, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> Threads.daemon(name, task));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Runs a task on a pool, and throws {@code INSUFFICIENT_RESOURCES} if that cannot start a thread. */
    static void execute(Executor pool, Runnable task) {
        Threads.starting(MessengerLoop.THREAD_NAME, () -> {
            pool.execute(task);
            return task;
        });
    }

    /** Tells whether this is the thread of any messenger. */
    static boolean isLoopThread() {
        Thread current = Thread.currentThread();
        return Threads.isOurs(current) && current.getName().endsWith("-" + MessengerLoop.THREAD_NAME);
    }

    /** A virtual thread would pin its carrier, and a fork-join pool would not know that it has to replace its worker. */
    static boolean maySleepInDevice() {
        return !Threads.isCurrentVirtual() && !(Thread.currentThread() instanceof ForkJoinWorkerThread);
    }
}
