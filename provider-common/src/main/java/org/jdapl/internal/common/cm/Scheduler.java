package org.jdapl.internal.common.cm;

/**
 * Runs tasks one at a time and in order, holding the adapter's control lock. Tasks for a closed adapter are dropped.
 */
public interface Scheduler {
    /** Runs a task soon. Any thread may call this method, whichever locks it holds. */
    void execute(Runnable task);

    /** Runs a task after a delay, measured on the monotonic clock. */
    Timer schedule(long nanos, Runnable task);

    /** Tells whether the current thread holds the control lock. This is for {@code assert} statements. */
    boolean holdsControlLock();

    /** A task that has been scheduled. */
    interface Timer {
        /** Keeps the task from running, if it has not run yet. The caller holds the control lock. */
        void cancel();
    }
}
