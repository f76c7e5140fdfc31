package org.jdapl.internal.proxy.client;

import org.jdapl.internal.common.device.WorkQueue;
import org.jdapl.internal.proxy.wire.Board;
import org.jdapl.internal.proxy.wire.Slots;

/** Hands the work of one queue to the proxy, and reports its results. Guarded by the queue lock. */
abstract sealed class Feed permits RequestFeed, ReceiveFeed {
    /** That of the pair. */
    final int id;

    final WorkQueue work;
    final ProxyCompletionQueue queue;
    final Slots slots;

    protected final Board board;
    protected final Stager stager = new Stager();

    /** How many operations of the queue have been handed over whole. */
    protected long started;

    // Counts of slots
    protected long posted;
    protected long reaped;

    private boolean stopped;

    Feed(ProxyDevice device, int id, WorkQueue work, Slots slots) {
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
