package org.jdapl.internal.common.device.work;

import org.jdapl.internal.common.concurrent.QueueLock;

/**
 * A completion queue (CQ), through which callers drive and wait for the device's work on some work queues. The caller
 * holds {@link #lock} for {@link #progress}, {@link #arm}, {@link #wake} and {@link #requestAsyncProgress}, and does
 * not hold it for the other methods.
 */
public interface CompletionQueue {
    QueueLock lock();

    /** Returns the CQ of the device in this process, which this CQ may wrap. */
    default CompletionQueue onDevice() {
        return this;
    }

    /**
     * Does the work that is due and reports finished work to its queues, without blocking.
     *
     * @return whether there was any progress, in which case more work may be due
     */
    boolean progress();

    /**
     * Prepares for one thread to {@link #sleep}, and then makes progress on whatever arrived meanwhile.
     *
     * @return false if there was progress, so that the caller should check for events again rather than sleep
     */
    boolean arm();

    /** Sleeps until there may be new work since {@link #arm}, until a {@link #wake}, or until the timeout. */
    void sleep(long nanos);

    /** Ends the sleep that follows the last {@link #arm}, whether that sleep has begun or not. */
    void wake();

    /**
     * Switches asynchronous progress on or off. While it is on, a thread of the device makes progress promptly, even if
     * no thread polls or sleeps here. Calls nest.
     */
    void requestAsyncProgress(boolean on);

    /** Frees the CQ. No queue pair may use it any more, and no thread may sleep on it. */
    void close();
}
