package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a session with whichever messenger listens at a host and a port. While there is none, it looks that port up again
 * and again, and holds the peer's sends. While there is one, it checks that the peer answers, and looks the port up as
 * soon as the peer falls silent, since another messenger may have taken its place.
 */
final class PeerSearch {
    private static final long SHORTEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long LONGEST_CHECK_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The search fails only after this many turns, so that a pause of this process does not count against the peer. */
    private static final int MIN_TURNS = 4;

    private final MessengerLoop loop;
    private final Peer peer;
    private final Contact port;
    private final TimerQueue.Timer timer;
    private final long checkInterval;
    private final Queue<PendingSend> backlog = new ArrayDeque<>(0);

    /** False after the peer has sent this messenger away, until the application asks for that peer again. */
    private boolean seeking = true;

    private boolean lookingUp;
    private long pause = SHORTEST_PAUSE_NANOS;
    private String lastFailure = "";

    /** Whether a send or a receive has been waiting since {@link #since}. */
    private boolean demanded;

    private long since;
    private int turns;

    /** Counts the sessions, so that a lookup which is older than the current one is ignored. */
    private int generation;

    PeerSearch(MessengerLoop loop, Peer peer) {
        this.loop = loop;
        this.peer = peer;
        port = peer.contact;
        checkInterval = Math.min(LONGEST_CHECK_INTERVAL_NANOS, loop.peerTimeout / 8);
        timer = loop.timers.newTimer(this::tick);
        restartClock();
        timer.after(0);
    }

    /** Returns the end of a message that says why the peer has not been found, if that is known. */
    String describe() {
        return lastFailure.isEmpty() ? "" : ": " + lastFailure;
    }

    /** Looks for the peer at once, unless that is being done already. */
    void seek() {
        if (!seeking) {
            seeking = true;
            timer.after(0);
        }
    }

    /** Notes that the application waits for the peer, which has no session. The peer gets a whole timeout from now. */
    void demand() {
        if (!demanded) {
            demanded = true;
            restartClock();
            pause = SHORTEST_PAUSE_NANOS;
            timer.after(pause);
        }
        seek();
    }

    void hold(PendingSend message) {
        backlog.add(message);
        demand();
    }

    /** Passes the sends that have waited to a session. */
    void handOver(PeerSession session) {
        generation++;
        seeking = true;
        demanded = false;
        lastFailure = "";
        timer.cancel();
        timer.after(checkInterval);
        while (!backlog.isEmpty()) {
            session.send(backlog.remove());
        }
    }

    /** Fails the sends that have waited. */
    void fail(MessagingException cause) {
        demanded = false;
        while (!backlog.isEmpty()) {
            loop.sendCompletions.add(backlog.remove(), cause);
        }
    }

    void onLost(CloseReason why) {
        seeking = !why.isDismissal();
        restartClock();
        timer.cancel();
        timer.after(why == CloseReason.TABLE_FULL ? loop.peerTimeout : pause);
    }

    private void restartClock() {
        since = loop.now();
        turns = 0;
    }

    private boolean isCurrent() {
        return !loop.isClosing() && peer.search == this && loop.peers.contains(peer);
    }

    private void tick() {
        if (!isCurrent() || !seeking) {
            return;
        }
        PeerSession session = peer.establishedSession();
        if (session != null) {
            pause = SHORTEST_PAUSE_NANOS;
            session.checkAlive(checkInterval / 2);
            if (session.unansweredNanos() >= checkInterval / 2) {
                lookUp();
            }
            timer.after(checkInterval);
            return;
        }
        demanded &= !backlog.isEmpty() || !peer.pings.isEmpty() || loop.matcher.awaits(peer.name);
        if (++turns > MIN_TURNS && loop.now() - since >= loop.peerTimeout && (demanded || !peer.lost)) {
            giveUp();
        }
        lookUp();
        timer.after(pause);
        pause = Math.min(2 * pause, Math.min(LONGEST_PAUSE_NANOS, checkInterval));
    }

    private void giveUp() {
        MessagingException cause = peer.failure(
                MessagingException.Reason.PEER_UNREACHABLE,
                "has not been found in " + TimeUnit.NANOSECONDS.toMillis(loop.now() - since) + " ms" + describe());
        if (!peer.lost) {
            loop.log.warn(
                    "the messenger " + loop.openParams.name() + " keeps searching for a peer: " + cause.getMessage());
        }
        loop.peers.lose(peer, CloseReason.GAVE_UP, cause);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The command takes both outcomes.
    private void lookUp() {
        if (!lookingUp) {
            lookingUp = true;
            int asked = generation;
            loop.ports
                    .lookUp(port)
                    .whenComplete((found, failure) -> loop.submit(() -> {
                        lookingUp = false;
                        if (!isCurrent() || asked != generation) {
                            return;
                        }
                        if (failure != null) {
                            lastFailure = String.valueOf(failure.getMessage());
                        } else if (found.endpoint().identity().equals(loop.contact.identity())) {
                            lastFailure = "this messenger itself listens there";
                        } else {
                            lastFailure =
                                    "the messenger that listens there, at " + found.endpoint() + ", has not answered";
                            loop.peers.onFound(peer, found.endpoint(), found.incarnation());
                        }
                    }));
        }
    }
}
