package org.jdapl.messaging;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A ping that has not been answered. */
final class PendingPing extends MessengerFuture<Duration> {
    final ListNode<PendingPing> node = new ListNode<>(this);

    // These two describe the first ACK request that was sent for this ping.
    int txSeq;
    long sentAt;

    private final String peerName;
    private final Duration timeout;
    private final long deadline;
    private TimerQueue.@Nullable Timer timer;

    PendingPing(MessengerLoop loop, String peerName, Duration timeout) {
        super(loop);
        this.peerName = peerName;
        this.timeout = timeout;
        deadline = System.nanoTime() + timeout.toNanos();
    }

    @Override
    void begin() {
        loop.peers.ping(peerName, this);
    }

    void startTimer(Peer peer) {
        timer = loop.timers.newTimer(() -> {
            leaveQueue();
            fail(peer.failure(
                    MessagingException.Reason.TIMED_OUT,
                    "has not answered a ping in " + timeout.toMillis() + " ms" + peer.describeSearch()));
        });
        timer.at(deadline);
    }

    void leaveQueue() {
        node.unlink();
        if (timer != null) {
            timer.cancel();
        }
    }
}
