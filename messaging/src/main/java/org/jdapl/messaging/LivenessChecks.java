package org.jdapl.messaging;

import java.time.Duration;
import java.util.Collection;

/**
 * Asks idle peers whether they are alive: those that this side is waiting for, and with the option {@code keepAlive} all
 * that have a session. Each such peer has a timer of its own, so the others cost nothing.
 */
final class LivenessChecks {
    private final MessengerLoop loop;
    private final PeerTable peers;

    /** The option {@code keepAlive}, or 0. */
    private final long keepAlive;

    private final long interval;
    private long nextCheckOfAll;

    LivenessChecks(MessengerLoop loop, PeerTable peers) {
        this.loop = loop;
        this.peers = peers;
        keepAlive = loop.options.keepAlive().orElse(Duration.ZERO).toNanos();
        interval = keepAlive == 0 ? loop.peerTimeout / 4 : Math.min(keepAlive, loop.peerTimeout / 4);
        nextCheckOfAll = loop.now();
    }

    /** Starts to check a peer, if it needs that for any reason. */
    void watchIfNeeded(Peer peer) {
        if (keepAlive > 0 || loop.matcher.awaits(peer.name)) {
            watch(peer);
        }
    }

    /** Checks a peer for as long as this side waits for it. */
    void watch(Peer peer) {
        if (peer.livenessTimer == null) {
            peer.livenessTimer = loop.timers.newTimer(() -> check(peer));
        }
        if (!peer.livenessTimer.isSet()) {
            peer.livenessTimer.after(interval);
        }
    }

    /** Checks all peers, unless that has been done lately. */
    void checkAll(Collection<Peer> all) {
        if (loop.now() - nextCheckOfAll >= 0) {
            nextCheckOfAll = loop.now() + loop.peerTimeout / 8;
            for (Peer peer : all) {
                PeerSession session = peer.establishedSession();
                if (session != null) {
                    session.checkAlive(loop.peerTimeout / 8);
                }
            }
        }
    }

    private void check(Peer peer) {
        if (loop.isClosing() || !peers.contains(peer)) {
            return;
        }
        boolean awaited = loop.matcher.awaits(peer.name);
        PeerSession session = peer.establishedSession();
        if (session == null) {
            // Only a session can detect that a peer is dead.
            if (awaited && peer.search == null) {
                peers.sessionOf(peer);
            }
        } else if (awaited || session.hasPartialState()) {
            session.checkAlive(interval / 2);
            watch(peer);
        } else if (keepAlive > 0) {
            session.checkAlive(keepAlive - interval / 2);
            watch(peer);
        }
    }
}
