package org.jdapl.internal.proxy.server.dispatch;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.os.TrackingThreadFactory;

/**
 * The threads that make one client's slow device calls, such as pinning memory. They start on demand, and end when
 * idle. No task is rejected, so an object can be freed even when the process can start no thread.
 */
public final class Workers implements Executor, AutoCloseable {
    private static final int MAX_THREADS = 16;
    private static final long IDLE_MILLIS = 200;

    private final Executor sessionThread;
    private final TrackingThreadFactory threads = new TrackingThreadFactory("proxy-worker");
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            0, MAX_THREADS, IDLE_MILLIS, TimeUnit.MILLISECONDS, new SynchronousQueue<>(), threads);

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
        threads.join();
    }
}
