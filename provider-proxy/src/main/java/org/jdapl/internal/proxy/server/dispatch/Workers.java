package org.jdapl.internal.proxy.server.dispatch;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.os.Threads;

/**
 * The threads that make one client's slow device calls, such as pinning memory. They start on demand, and end when
 * idle. No task is rejected, so an object can be freed even when the process can start no thread.
 */
public final class Workers implements Executor, AutoCloseable {
    private static final int MAX_THREADS = 16;
    private static final long IDLE_MILLIS = 200;

    private final Executor sessionThread;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            0, MAX_THREADS, IDLE_MILLIS, TimeUnit.MILLISECONDS, new SynchronousQueue<>(), this::newThread);

    /** @param sessionThread runs the tasks for which there is no worker */
    public Workers(Executor sessionThread) {
        this.sessionThread = sessionThread;
    }

    @Override
    public void execute(Runnable task) {
        try {
            pool.execute(task);
        } catch (RejectedExecutionException | DatException | OutOfMemoryError noWorker) {
            sessionThread.execute(task);
        }
    }

    /** Waits for the threads to end. */
    @Override
    public void close() {
        pool.shutdown();
        threads.forEach(Threads::join);
    }

    private Thread newThread(Runnable body) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = Threads.daemon("proxy-worker", body);
        threads.add(thread);
        return thread;
    }
}
