package org.jdapl.internal.scif.queue;

import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.shm.ChannelDoorbell;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jdapl.internal.scif.shm.SharedChannel;

/** One end of a channel. A completion queue drives it, and the lock of that queue guards it. */
abstract class ChannelEnd {
    protected final ScifCompletionQueue queue;
    protected final PeerSocket peerSocket;
    protected final SharedChannel channel;

    // The completion queue keeps its records of this end in the next five fields, to spare each poll a look-up.

    /** The number of this end in its completion queue. */
    int id;

    /** The position of this end among the queue's active ends, or -1 if it is idle. */
    int activeIndex = -1;

    /** Whether anything has moved since the queue's last sweep for unused ends. */
    boolean usedSinceSweep;

    /** Whether the queue is about to deactivate this end. */
    boolean deactivating;

    /** Whether this end may hold pages that {@link #trim} can free. */
    boolean trimDue;

    private final ChannelDoorbell doorbell;
    private final long peerDoorbell;

    ChannelEnd(WorkQueue work, PeerSocket peerSocket, SharedChannel channel, boolean requester) {
        queue = ScifCompletionQueue.of(work);
        this.peerSocket = peerSocket;
        this.channel = channel;
        peerDoorbell = requester ? channel.responderDoorbell() : channel.requesterDoorbell();
        doorbell = new ChannelDoorbell(
                requester ? channel.requesterDoorbell() : channel.responderDoorbell(), peerDoorbell);
    }

    /** Does a bounded amount of the work that is due, and tells whether anything moved. */
    abstract boolean progress();

    /** Tells whether a transfer is part way, so that the peer's next publish should be handled at once. */
    boolean isMidTransfer() {
        return false;
    }

    /** Called when this end has become idle, so that no one will poll it until the peer rings the doorbell. */
    void deactivated() {}

    /** Frees the pages that have not been used since the last call, and tells whether some are left to free later. */
    boolean trim() {
        return false;
    }

    final QueueLock lock() {
        return queue.lock();
    }

    /** For {@code assert} statements. */
    final boolean holdsLock() {
        return lock().isHeldByCurrentThread();
    }

    /** Adds this end to its completion queue. The action runs under the queue lock, before the first poll. */
    final void attach(Runnable action) {
        queue.add(this, action);
    }

    /** Removes this end from its completion queue. The action runs under the queue lock, after the last poll. */
    final void detach(Runnable action) {
        queue.remove(this, action);
    }

    /** Requests a wake-up, and tells whether the peer's last publish may need a moment to become visible. */
    final boolean arm() {
        assert holdsLock();
        return doorbell.arm(DoorbellPage.wakeUpRequest(queue.index(), id, isMidTransfer()));
    }

    /** Must follow each publish that the peer may be waiting for. */
    final void notifyPeer() {
        if (doorbell.published()) {
            peerSocket.ring(peerDoorbell);
        }
    }

    /** Makes sure that the peer learns of every publish so far, even those whose fence was elided. */
    final void flushDoorbell() {
        assert holdsLock();
        if (doorbell.flush()) {
            peerSocket.ring(peerDoorbell);
        }
    }

    /** Wakes up the peer for publishes made before its doorbell page arrived. This does not need the queue lock. */
    final void ringIfRequested() {
        peerSocket.ringIfRequested(peerDoorbell);
    }

    /** Makes progress for a thread that holds another queue's lock, and would otherwise wait for this end. */
    final void tryProgress() {
        if (lock().tryLock()) {
            try {
                if (queue.has(this) && progress()) {
                    queue.activate(this);
                }
            } finally {
                lock().unlock();
            }
        }
    }
}
