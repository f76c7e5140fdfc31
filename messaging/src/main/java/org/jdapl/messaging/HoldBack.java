package org.jdapl.messaging;

import java.util.concurrent.TimeUnit;

/**
 * Keeps a sender that is held back from a silent deadlock. A held message only waits for a slow receiver, unless that receiver
 * waits for a later message of the same sender. So a held sender lists the tags of its later messages in its ACK requests, and
 * a receiver that wants one of them lets that sender exceed the limit.
 */
final class HoldBack {
    private final MessengerLoop loop;

    /** Since when this side has been held back, for the last time that was logged. */
    private long loggedHold;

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
                    + " ms: the peer has no receive that matches the next message,"
                    + " and no room for more unexpected messages");
        }
    }

    /** Takes an ACK request of a peer whose message waits. */
    void onAckRequest(Peer peer, Arrival held, PacketFlyweight request) {
        if (loop.now() - held.waitingSince >= loop.peerTimeout
                && request.listedTags().anyMatch(tag -> loop.matcher.wants(peer.name, tag))) {
            loop.matcher.admissions.allowOverdraft(held);
        }
    }
}
