package org.jdapl.internal.scif;

import java.lang.invoke.VarHandle;
import org.jdapl.internal.common.device.WorkQueue;
import org.jdapl.internal.common.os.RawMemory;

/** One end of a channel, driven by a completion queue whose lock guards it. */
abstract class Lane {
    final ScifCompletionQueue queue;
    final Link link;
    final Channel channel;

    /** Its number in the queue. */
    int id;

    /** Its place among the queue's hot lanes, or -1 if it is cold. */
    int hotIndex = -1;

    /** Whether anything has moved since the last sweep. */
    boolean active;

    private final long ownToken;
    private final long peerToken;

    Lane(WorkQueue work, Link link, Channel channel, boolean requester) {
        queue = (ScifCompletionQueue) work.completionQueue();
        this.link = link;
        this.channel = channel;
        ownToken = requester ? channel.requesterToken() : channel.responderToken();
        peerToken = requester ? channel.responderToken() : channel.requesterToken();
    }

    /** Does a bounded amount of what is due, and tells whether anything moved. */
    abstract boolean progress();

    /** Tells whether a transfer is part way, so that the peer's next step should be acted on at once. */
    boolean isMidTransfer() {
        return false;
    }

    /** Hears that no one will poll this lane until the peer rings. */
    void cooled() {}

    /**
     * Asks the peer to ring. Each side writes, fences, then reads what the other wrote, so either the next {@link
     * #progress} sees the peer's step or the peer sees the token.
     */
    final void arm() {
        RawMemory.putLongRelease(ownToken, Bell.token(queue.index, id, isMidTransfer()));
        VarHandle.fullFence();
    }

    /** Follows each step that the peer may be waiting for. */
    final void notifyPeer() {
        link.ringIfAsked(peerToken);
    }

    /** Makes progress for a thread that holds another queue's lock, and would otherwise wait for this lane. */
    final void help() {
        if (queue.lock().tryLock()) {
            try {
                if (queue.has(this) && progress()) {
                    queue.heat(this);
                }
            } finally {
                queue.lock().unlock();
            }
        }
    }
}
