package org.jdapl.messaging;

import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;

/**
 * Makes sure that holding a sender back is never a silent deadlock. A held message only waits for a slow receiver, unless
 * that receiver waits for a later message of the same sender. So a held sender lists the tags of its later messages in
 * its ACK requests, and a receiver that has long wanted one of them ends the session.
 */
final class HoldBack {
    private final MessengerLoop loop;

    /** Since when this side has been held back, for the last time that was logged. */
    private long loggedHold;

    // These two describe the wait of the peer's message behind which a wanted one has been seen.
    private long wantedBehind = -1;
    private long wantedSince;

    HoldBack(MessengerLoop loop) {
        this.loop = loop;
    }

    /** Completes an ACK request of a session that the peer holds back. */
    void describeQueue(Peer peer, SendWindow window, PacketFlyweight request) {
        long held = loop.now() - window.blockedSince();
        // Ordinary back pressure is over long before this, and so never pays for a walk through the queue.
        if (held >= loop.peerTimeout / 8) {
            window.queuedTags().forEach(request::appendTag);
        }
        if (held >= loop.peerTimeout && loggedHold != window.blockedSince()) {
            loggedHold = window.blockedSince();
            loop.log.warn("the peer " + peer.name + " at " + peer.contact + " has held back the messages of "
                    + loop.openParams.name() + " for " + TimeUnit.NANOSECONDS.toMillis(held)
                    + " ms: it has no receive for the next one, and no room for unexpected messages");
        }
    }

    /** Takes an ACK request of a peer whose message waits, and ends the session if the two sides wait for each other. */
    void onAckRequest(Peer peer, Arrival held, PacketFlyweight request) {
        OptionalInt wanted = request.listedTags()
                .filter(tag -> loop.matcher.wants(peer.name, tag))
                .findFirst();
        if (wanted.isEmpty()) {
            wantedBehind = -1;
        } else if (wantedBehind != held.waitingOrder) {
            wantedBehind = held.waitingOrder;
            wantedSince = loop.now();
        } else if (loop.now() - held.waitingSince >= loop.peerTimeout
                && loop.now() - wantedSince >= loop.peerTimeout / 2) {
            MessagingException cause = peer.failure(
                    MessagingException.Reason.HELD_BACK,
                    "has lost its session: a receive waits for its message with tag " + wanted.getAsInt()
                            + ", which is behind one with tag " + held.tag
                            + " that matches no receive and finds no room among the unexpected messages");
            loop.log.warn(cause.getMessage());
            loop.peers.lose(peer, CloseReason.HELD_BACK, cause);
        }
    }
}
