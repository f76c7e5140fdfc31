package org.jdapl.internal.scif.queue;

import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.shm.ChannelDoorbell;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jdapl.internal.scif.shm.SharedChannel;

/** One end of a channel, driven by a completion queue whose lock guards it. */
abstract class ChannelEnd {
    final ScifCompletionQueue queue;
    final PeerSocket peerSocket;
    final SharedChannel channel;

    /** Its number in the queue. */
    int id;

    /** Its place among the queue's hot lanes, or -1 if it is cold. */
    int activeIndex = -1;

    /** Whether anything has moved since the last sweep. */
    boolean usedSinceSweep;

    /** Whether the queue is about to cool it. */
    boolean deactivating;

    private final ChannelDoorbell doorbell;
    private final long peerDoorbell;

    ChannelEnd(WorkQueue work, PeerSocket peerSocket, SharedChannel channel, boolean requester) {
        queue = (ScifCompletionQueue) work.completionQueue().onDevice();
        this.peerSocket = peerSocket;
        this.channel = channel;
        peerDoorbell = requester ? channel.responderDoorbell() : channel.requesterDoorbell();
        doorbell = new ChannelDoorbell(
                requester ? channel.requesterDoorbell() : channel.responderDoorbell(), peerDoorbell);
    }

    /** Does a bounded amount of what is due, and tells whether anything moved. */
    abstract boolean progress();

    /** Tells whether a transfer is part way, so that the peer's next step should be acted on at once. */
    boolean isMidTransfer() {
        return false;
    }

    /** Hears that no one will poll this lane until the peer rings. */
    void deactivated() {}

    /** Asks the peer to ring, and tells whether its last step may need a moment before {@link #progress} can see it. */
    final boolean arm() {
        return doorbell.arm(DoorbellPage.wakeUpRequest(queue.index, id, isMidTransfer()));
    }

    /** Follows each step that the peer may be waiting for. */
    final void notifyPeer() {
        if (doorbell.published()) {
            peerSocket.ring(peerDoorbell);
        }
    }

    /** Makes sure that the peer hears of every step so far. */
    final void flushDoorbell() {
        if (doorbell.flush()) {
            peerSocket.ring(peerDoorbell);
        }
    }

    /** Does the same without the lock, for steps that were taken before the peer's bell was there. */
    final void ringIfRequested() {
        peerSocket.ringIfRequested(peerDoorbell);
    }

    /** Gives back memory that has not been used since the last call, and tells whether some is left to give back later. */
    boolean trim() {
        return false;
    }

    /** Makes progress for a thread that holds another queue's lock, and would otherwise wait for this lane. */
    final void tryProgress() {
        if (queue.lock().tryLock()) {
            try {
                if (queue.has(this) && progress()) {
                    queue.activate(this);
                }
            } finally {
                queue.lock().unlock();
            }
        }
    }
}
