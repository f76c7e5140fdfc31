package org.jdapl.messaging;

import java.time.Duration;
import java.util.List;

/** The pings to one peer. An ACK request carries all that are new, and the ACK that echoes it answers them. */
final class PingQueue {
    private final ListNode<PendingPing> unsent = new ListNode<>();
    private final ListNode<PendingPing> sent = new ListNode<>();

    void add(PendingPing ping) {
        unsent.addLast(ping.node);
    }

    boolean isEmpty() {
        return !unsent.isLinked() && !sent.isLinked();
    }

    void onAckRequest(int txSeq) {
        for (PendingPing ping = unsent.first(); ping != null; ping = unsent.first()) {
            ping.txSeq = txSeq;
            ping.sentAt = System.nanoTime();
            ping.node.unlink();
            sent.addLast(ping.node);
        }
    }

    void onAck(int echoedTxSeq) {
        for (PendingPing ping = sent.first(); ping != null && echoedTxSeq - ping.txSeq >= 0; ping = sent.first()) {
            ping.leaveQueue();
            ping.succeed(Duration.ofNanos(System.nanoTime() - ping.sentAt));
        }
    }

    void fail(MessagingException cause) {
        for (ListNode<PendingPing> pings : List.of(sent, unsent)) {
            for (PendingPing ping : pings.toList()) {
                ping.leaveQueue();
                ping.fail(cause);
            }
        }
    }
}
