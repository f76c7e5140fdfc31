package org.jdapl.internal.common.cm;

/** Runs tasks one at a time, in order, with the adapter's control lock. Tasks for a closed adapter are dropped. */
public interface Scheduler {
    /** Runs a task soon. Any thread may call this, with any lock. */
    void execute(Runnable task);

    /** Runs a task after a time on the monotonic clock. */
    Timer schedule(long nanos, Runnable task);

    /** Tells whether the current thread holds the control lock. This is for {@code assert} statements. */
    boolean holdsControlLock();

    /** A task that has been scheduled. */
    interface Timer {
        /** With the control lock: makes sure that the task does not run, if it has not yet. */
        void cancel();
    }
}
