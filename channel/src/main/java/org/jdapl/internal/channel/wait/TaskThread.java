package org.jdapl.internal.channel.wait;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.common.os.TrackingThreadFactory;

/** Runs tasks in order, and timers, on one thread that starts at the first of them. What a task throws is logged. */
public final class TaskThread implements Executor {
    private final String name;
    private final TrackingThreadFactory threads;
    private final ScheduledThreadPoolExecutor executor;

    public TaskThread(String name) {
        this.name = name;
        threads = new TrackingThreadFactory(name);
        executor = new ScheduledThreadPoolExecutor(1, threads);
        executor.setRemoveOnCancelPolicy(true);
        executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    /** Starts the thread now, so that no later call fails for want of it. */
    public void start() {
        Threads.starting(name, executor::prestartCoreThread);
    }

    /** Runs a task on the thread, or on the caller's after {@link #close}, since it may be what ends a future. */
    @Override
    public void execute(Runnable task) {
        try {
            executor.execute(() -> Log.runLoggingFailure(task));
        } catch (RejectedExecutionException closed) {
            Log.runLoggingFailure(task);
        }
    }

    /** Runs a task after a delay, unless {@link #close} comes first. */
    public Future<?> schedule(long nanos, Runnable task) {
        try {
            return executor.schedule(() -> Log.runLoggingFailure(task), nanos, TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException closed) {
            return CompletableFuture.completedFuture(null);
        }
    }

    /** Like {@link #schedule}, for a task that is never cancelled. */
    public void runLater(long nanos, Runnable task) {
        Future<?> unused = schedule(nanos, task);
    }

    /** Drops the timers. The thread ends once it has run the tasks that are due. */
    public void close() {
        executor.shutdown();
    }

    /** Waits a limited time for the thread to end, since a task may be an application's. */
    public void join(long nanos) {
        Backoff.until(() -> !threads.anyOtherIsAlive(), nanos);
    }
}
