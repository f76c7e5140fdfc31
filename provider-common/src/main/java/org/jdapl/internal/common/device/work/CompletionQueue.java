package org.jdapl.internal.common.device.work;

import org.jdapl.internal.common.concurrent.QueueLock;

/** Where the device's work for some work queues is driven from, and waited for. */
public interface CompletionQueue {
    QueueLock lock();

    /** Returns the queue of the device in this process, which this one may wrap. */
    default CompletionQueue onDevice() {
        return this;
    }

    /**
     * With the lock: does what is due and reports finished work to its queues, without blocking.
     *
     * @return whether anything moved, in which case more may be due
     */
    boolean progress();

    /**
     * With the lock: prepares for one thread to {@link #sleep}, and catches up on what came meanwhile.
     *
     * @return false if something moved, so that the caller should look again rather than sleep
     */
    boolean arm();

    /** Sleeps until there may be progress to make since {@link #arm}, a {@link #wake}, or the timeout. */
    void sleep(long nanos);

    /** With the lock: ends the sleep that follows the last {@link #arm}, whether it has begun or not. */
    void wake();

    /**
     * With the lock: while on, a thread of the device makes progress promptly, though no one polls or sleeps here. Calls
     * nest.
     */
    void requestAsyncProgress(boolean on);

    /** Frees it. No queue pair uses it and no thread sleeps on it. */
    void close();
}
