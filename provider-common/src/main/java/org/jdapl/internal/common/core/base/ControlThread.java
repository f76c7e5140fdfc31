package org.jdapl.internal.common.core.base;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.common.os.TrackingThreadFactory;

/** The thread that runs an adapter's timers and the steps of its connections, each under the control lock. */
public final class ControlThread implements Scheduler {
    private final Object control;
    private final ScheduledThreadPoolExecutor executor;
    private final TrackingThreadFactory threads = new TrackingThreadFactory("control");

    @GuardedBy("control")
    private boolean stopped;

    public ControlThread(Object control) {
        this.control = control;
        executor = new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());
        executor.setRemoveOnCancelPolicy(true);
        Threads.starting("control", executor::prestartCoreThread);
    }

    @Override
    public void execute(Runnable task) {
        executor.execute(new Task(task));
    }

    @Override
    public Timer schedule(long nanos, Runnable body) {
        Task task = new Task(body);
        ScheduledFuture<?> future = executor.schedule(task, nanos, TimeUnit.NANOSECONDS);
        return () -> {
            assert holdsControlLock();
            task.cancelled = true;
            future.cancel(false);
        };
    }

    @Override
    public boolean holdsControlLock() {
        return Thread.holdsLock(control);
    }

    /** Runs no task from now on. */
    @SuppressWarnings("GuardedBy") // The callers know the lock by another name, so it is asserted.
    public void stop() {
        assert holdsControlLock();
        stopped = true;
        executor.shutdownNow();
    }

    /** Waits for the thread to end after {@link #stop}. */
    public void join() {
        assert !holdsControlLock() : "a task may be waiting for the control lock";
        threads.join();
    }

    private final class Task implements Runnable {
        private final Runnable body;
        private boolean cancelled;

        Task(Runnable body) {
            this.body = body;
        }

        @Override
        public void run() {
            synchronized (control) {
                if (!stopped && !cancelled) {
                    Log.runLoggingFailure(body);
                }
            }
        }
    }
}
