package org.jdapl.internal.proxy.client.queue;

import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.proxy.client.memory.BounceBuffers;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.QueuePairLayout;
import org.jdapl.internal.proxy.wire.QueueStatus;
import org.jdapl.internal.proxy.wire.SlotRing;

/** Forwards the posts of one work queue to the proxy, and reports their completions. The CQ's lock guards its state. */
abstract sealed class QueueForwarder permits SendForwarder, ReceiveForwarder {
    protected final int qp;
    protected final WorkQueue work;
    protected final ProxyCompletionQueue cq;
    protected final SlotRing slots;
    protected final QueueStatus status;
    protected final boolean ud;
    protected final ProxyDoorbellPage doorbells;
    protected final BounceBuffers bounceBuffers = new BounceBuffers();

    /** How many of the work queue's requests have been forwarded in full. */
    protected long forwarded;

    /** How many slots have been filled. A request that is split takes one slot for each piece. */
    protected long posted;

    /** How many slots' completions have been taken. */
    protected long reaped;

    private long droppedDatagrams;
    private boolean forwarding = true;
    private boolean stopped;

    QueueForwarder(ProxyDoorbellPage doorbells, int qp, WorkQueue work, QueuePairLayout.Queue shared, boolean ud) {
        this.doorbells = doorbells;
        this.qp = qp;
        this.work = work;
        this.ud = ud;
        slots = shared.slots();
        status = shared.status();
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
            countDrops();
            submit();
        }
    }

    /** Forwards no more posts, while completions are still taken. */
    void stopForwarding() {
        assert lock().isHeldByCurrentThread();
        forwarding = false;
    }

    /** Forbids the proxy to take more posts, if it has finished all that it has taken. Tells whether that was so. */
    final boolean withdrawPosts() {
        return status.withdrawPosts(slots.finished());
    }

    /** Takes the last completions. The proxy reports no more. */
    final void stop() {
        assert lock().isHeldByCurrentThread();
        if (!stopped) {
            reap();
            countDrops();
            stopped = true;
        }
    }

    /** Empties the slot ring before the proxy restarts the QP. A stopped forwarder needs no lock for this. */
    final void clearPosts() {
        assert stopped;
        slots.setPosted(0);
    }

    /** Starts again, with the oldest unfinished request and the first slot. */
    void start() {
        assert lock().isHeldByCurrentThread();
        forwarded = work.finished();
        posted = 0;
        reaped = 0;
        forwarding = true;
        stopped = false;
    }

    protected final boolean isRunning() {
        return forwarding && !work.hasFailed();
    }

    protected final void publish() {
        slots.setPosted(posted);
        doorbells.announcePosts(qp);
    }

    private void countDrops() {
        long more = ud ? status.droppedDatagrams() - droppedDatagrams : 0;
        if (more > 0) {
            droppedDatagrams += more;
            work.countDroppedDatagrams(more);
        }
    }
}
