package org.jdapl.internal.common.core.base;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Threads;

/** The thread on which an adapter's timers fire and its connections move on. */
public final class ControlThread implements Scheduler {
    private final Object control;
    private final ScheduledThreadPoolExecutor executor;
    private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
    private boolean stopped;

    public ControlThread(Object control) {
        this.control = control;
        executor = new ScheduledThreadPoolExecutor(1, this::newThread, new ThreadPoolExecutor.DiscardPolicy());
        executor.setRemoveOnCancelPolicy(true);
        executor.prestartCoreThread();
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
            task.cancelled = true;
            future.cancel(false);
        };
    }

    @Override
    public boolean holdsControlLock() {
        return Thread.holdsLock(control);
    }

    /** With the control lock: runs no task from now on. */
    public void stop() {
        stopped = true;
        executor.shutdownNow();
    }

    /** Without the control lock: waits for a stopped thread to end. */
    public void join() {
        threads.forEach(Threads::join);
    }

    private Thread newThread(Runnable body) {
        Thread thread = Threads.daemon("control", body);
        threads.add(thread);
        return thread;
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
