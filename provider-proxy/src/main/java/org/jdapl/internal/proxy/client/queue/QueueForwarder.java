package org.jdapl.internal.proxy.client.queue;

import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.proxy.client.memory.BounceBuffers;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.SlotRing;

/** Forwards the posts of one work queue to the proxy, and reports their completions. The CQ's lock guards its state. */
abstract sealed class QueueForwarder permits SendForwarder, ReceiveForwarder {
    protected final int qp;
    protected final WorkQueue work;
    protected final ProxyCompletionQueue cq;
    protected final SlotRing slots;
    protected final ProxyDoorbellPage doorbells;
    protected final BounceBuffers bounceBuffers = new BounceBuffers();

    /** How many of the work queue's requests have been forwarded in full. */
    protected long forwarded;

    /** How many slots have been filled. A request that is split takes one slot for each piece. */
    protected long posted;

    /** How many slots' completions have been taken. */
    protected long reaped;

    private boolean stopped;

    QueueForwarder(ProxyDoorbellPage doorbells, int qp, WorkQueue work, SlotRing slots) {
        this.doorbells = doorbells;
        this.qp = qp;
        this.work = work;
        this.slots = slots;
        cq = cqOf(work);
    }

    static ProxyCompletionQueue cqOf(WorkQueue work) {
        return (ProxyCompletionQueue) work.completionQueue();
    }

    /** Forwards as much of the posted work as it can. */
    abstract void submit();

    /** Reports the completions that have arrived. */
    abstract void reap();

    final QueueLock lock() {
        return cq.lock();
    }

    final void attach() {
        cq.add(qp, this, work);
    }

    final void detach() {
        cq.remove(qp, this, work);
    }

    final void pollCq() {
        cq.pollProxy();
    }

    final void progress() {
        assert lock().isHeldByCurrentThread();
        if (!stopped) {
            reap();
            submit();
        }
    }

    /** Takes the last completions. The proxy has stopped the QP, or is lost. */
    void stop() {
        assert lock().isHeldByCurrentThread();
        reap();
        stopped = true;
    }

    /** Empties the slot ring before the proxy restarts the QP. A stopped forwarder needs no lock for this. */
    final void clearPosts() {
        assert stopped;
        slots.setPosted(0);
    }

    /** Starts again, with the oldest unfinished request and the first slot. */
    final void start() {
        assert lock().isHeldByCurrentThread();
        forwarded = work.finished();
        posted = 0;
        reaped = 0;
        stopped = false;
    }

    protected final boolean isRunning() {
        return !stopped && !work.hasFailed();
    }

    protected final void publish() {
        slots.setPosted(posted);
        doorbells.announcePosts(qp);
    }
}
