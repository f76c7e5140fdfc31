package org.jdapl.internal.proxy.client.queue;

import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.proxy.client.ProxyDevice;
import org.jdapl.internal.proxy.client.memory.BounceBuffers;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.SlotRing;

/** Hands the work of one queue to the proxy, and reports its results. Guarded by the queue lock. */
abstract sealed class QueueForwarder permits SendForwarder, ReceiveForwarder {
    /** That of the pair. */
    final int id;

    final WorkQueue work;
    final ProxyCompletionQueue queue;
    final SlotRing slots;

    protected final ProxyDoorbellPage board;
    protected final BounceBuffers stager = new BounceBuffers();

    /** How many operations of the queue have been handed over whole. */
    protected long started;

    // Counts of slots
    protected long posted;
    protected long reaped;

    private boolean stopped;

    QueueForwarder(ProxyDevice device, int id, WorkQueue work, SlotRing slots) {
        this.id = id;
        this.work = work;
        this.slots = slots;
        queue = queueOf(work);
        board = device.board;
    }

    static ProxyCompletionQueue queueOf(WorkQueue work) {
        return (ProxyCompletionQueue) work.completionQueue();
    }

    /** Hands over what it can of the work that has been posted. */
    abstract void submit();

    /** Reports the results that have come. */
    abstract void reap();

    final void progress() {
        if (!stopped) {
            reap();
            submit();
        }
    }

    /** Takes the last results. The proxy has stopped the pair, or is gone. */
    void stop() {
        reap();
        stopped = true;
    }

    /** Begins again, with the oldest unfinished operation and the first slot. */
    void start() {
        started = work.finished();
        posted = 0;
        reaped = 0;
        stopped = false;
    }

    protected final boolean isRunning() {
        return !stopped && !work.hasFailed();
    }

    protected final void publish() {
        slots.setPosted(posted);
        board.announcePosts(id);
    }
}
