package org.jdapl.internal.common.core.base;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TransferQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.common.os.TrackingThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Runs the device calls of one adapter that may take long, and never under the control lock. A call runs on the
 * caller's thread where it can. It runs on a worker thread if the caller holds the control lock, or if the call waits
 * for another process, so that the caller can stop waiting.
 */
public final class BlockingCalls implements Executor {
    private static final int MAX_WORKERS = 8;
    private static final long WORKER_IDLE_SECONDS = 1;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Object control;
    private final TrackingThreadFactory threads = new TrackingThreadFactory("worker");
    private final ThreadPoolExecutor workers = newPool();

    /** Creations can wait far longer for another process than a close may, so they have threads of their own. */
    private final ThreadPoolExecutor creators = newPool();

    private final AtomicBoolean retrying = new AtomicBoolean();
    private volatile @Nullable Scheduler scheduler;
    private volatile boolean remote;

    BlockingCalls(Object control) {
        this.control = control;
    }

    /** Sets the scheduler that tries again to start a worker thread, for as long as threads are short. */
    public void setScheduler(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Declares that the device's calls wait for another process. */
    public void setRemote() {
        remote = true;
    }

    boolean isRemote() {
        return remote;
    }

    /** Runs a task that frees something, on this thread if that is allowed. */
    @Override
    public void execute(Runnable task) {
        if (mayRunHere()) {
            Log.runLoggingFailure(task);
        } else {
            executeOnWorker(task);
        }
    }

    /** Runs a task that frees something on a worker thread, whichever locks this thread holds. */
    public void executeOnWorker(Runnable task) {
        Runnable logged = () -> Log.runLoggingFailure(task);
        try {
            runOn(workers, logged);
        } catch (DatException noThread) {
            workers.getQueue().add(logged);
            startWorkerLater();
        }
    }

    /** Runs the tasks for which no worker thread could be started. The caller holds no lock. */
    void runStrandedTasks() {
        while (workers.getPoolSize() == 0 && !workers.getQueue().isEmpty()) {
            Optional.ofNullable(workers.getQueue().poll()).ifPresent(Runnable::run);
        }
    }

    /** Runs a call, on this thread if that is allowed, and returns its outcome. */
    public <T> CompletableFuture<T> submit(Supplier<T> call) {
        try {
            return CompletableFuture.supplyAsync(call, mayRunHere() ? Runnable::run : task -> runOn(creators, task));
        } catch (DatException noThread) {
            return CompletableFuture.failedFuture(noThread);
        }
    }

    /** Lets the worker threads end. */
    public void shutDown() {
        workers.shutdown();
        creators.shutdown();
    }

    /** Waits for the worker threads to end after {@link #shutDown}. */
    public void join() {
        threads.join();
    }

    private void startWorkerLater() {
        Scheduler timers = scheduler;
        if (timers != null && !retrying.getAndSet(true)) {
            timers.schedule(RETRY_NANOS, this::startWorker);
        }
    }

    private void startWorker() {
        retrying.set(false);
        try {
            if (!workers.getQueue().isEmpty()) {
                Threads.starting("worker", workers::prestartCoreThread);
            }
        } catch (DatException noThread) {
            startWorkerLater();
        }
    }

    /** The pool itself would start a thread for each task until it has them all, however many are idle. */
    private static void runOn(ThreadPoolExecutor pool, Runnable task) {
        if (((TransferQueue<Runnable>) pool.getQueue()).tryTransfer(task)) {
            return;
        }
        Threads.starting("worker", () -> {
            pool.execute(task);
            return task;
        });
    }

    private boolean mayRunHere() {
        return !Thread.holdsLock(control) && (!remote || threads.ownsCurrentThread());
    }

    private ThreadPoolExecutor newPool() {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                MAX_WORKERS, MAX_WORKERS, WORKER_IDLE_SECONDS, TimeUnit.SECONDS, new LinkedTransferQueue<>(), threads);
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
