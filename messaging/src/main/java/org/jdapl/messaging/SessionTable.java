package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import org.jdapl.dat.Event;
import org.jdapl.dat.IaAddress;
import org.jspecify.annotations.Nullable;

/**
 * All sessions, their timers, and the three-way OPEN exchange that establishes a session. A session is established only
 * by an OPEN that carries the session's new random id, so a stale datagram can neither establish nor disturb one.
 */
final class SessionTable {
    /** Unknown peers can create half-open sessions only up to this number. */
    private static final int MAX_HALF_OPEN = 4096;

    private final MessengerLoop loop;
    private final Map<Long, PeerSession> byId = new HashMap<>();

    /** The half-open sessions. A contact has at most one, whichever side began it. */
    private final Map<IaAddress, PeerSession> opening = new HashMap<>();

    private final ArrayDeque<PeerSession> ready = new ArrayDeque<>();
    private final List<PeerSession> timed = new ArrayList<>();
    private final SplittableRandom ids =
            new SplittableRandom(ThreadLocalRandom.current().nextLong() ^ System.nanoTime());

    /**
     * The session of the last datagram. Caching it saves a map lookup, and a boxed key, for each datagram of a stream.
     */
    private @Nullable PeerSession lastSession;

    private long nextTick;
    private boolean livenessCheckScheduled;
    private long nextLivenessCheck;

    SessionTable(MessengerLoop loop) {
        this.loop = loop;
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    /** Starts to open a session with a peer that has none. */
    PeerSession connect(Peer peer) {
        assert loop.isLoopThread();
        PeerSession session = openingSessionFor(peer.contact);
        session.connect(peer);
        return session;
    }

    void onDatagram(PacketFlyweight packet, Event event) {
        assert loop.isLoopThread();
        PacketFlyweight.OpenParams openParams =
                packet.isValid() && packet.kind() == PacketFlyweight.OPEN ? packet.openParams() : null;
        if (!packet.isValid() || (packet.kind() == PacketFlyweight.OPEN && openParams == null)) {
            loop.counters.add(MessengerCounter.FOREIGN_DATAGRAMS, 1);
            return;
        }
        PeerSession session =
                lastSession != null && lastSession.id == packet.target() ? lastSession : byId.get(packet.target());
        lastSession = session;
        if (session != null && session.hasRemoteId(packet.source())) {
            session.onPacket(packet);
        } else if (session != null && session.isOpening()) {
            if (openParams != null) {
                opening.remove(session.contact.identity());
                session.establish(
                        packet, openParams, loop.transport.contactOf(session.contact.address(), openParams.port()));
            } else if (packet.kind() != PacketFlyweight.CLOSE) {
                session.replyToOpen(packet.source());
            }
        } else if (packet.kind() != PacketFlyweight.CLOSE && !loop.isClosing()) {
            onUnknownSession(packet, loop.transport.contactOf(event.sender(), 1));
        }
    }

    void remove(PeerSession session) {
        assert loop.isLoopThread();
        opening.remove(session.contact.identity(), session);
        byId.remove(session.id);
        lastSession = null;
    }

    /** Discards the half-open sessions that remain once every peer's session has ended. */
    void discardOpening() {
        List.copyOf(opening.values()).forEach(PeerSession::discard);
    }

    /** Queues a session to transmit. */
    void makeReady(PeerSession session) {
        assert loop.isLoopThread();
        if (!session.ready) {
            session.ready = true;
            ready.add(session);
        }
    }

    /** Schedules a call of the session's {@code tick}, at the given time or earlier. */
    void scheduleTick(PeerSession session, long time) {
        assert loop.isLoopThread();
        if (timed.isEmpty() || time - nextTick < 0) {
            nextTick = time;
        }
        if (!session.timed) {
            session.timed = true;
            timed.add(session);
        }
    }

    /** Schedules a check that the peers which this side is waiting for are still alive. */
    void scheduleLivenessCheck() {
        if (!livenessCheckScheduled) {
            livenessCheckScheduled = true;
            nextLivenessCheck = loop.now + loop.peerTimeout / 4;
        }
    }

    /** Runs timers and transmits. Returns how many nanoseconds the loop may then wait for the device. */
    long work() {
        assert loop.isLoopThread();
        if (livenessCheckScheduled && loop.now - nextLivenessCheck >= 0) {
            checkLiveness();
        }
        if (!timed.isEmpty() && loop.now - nextTick >= 0) {
            tick();
        }
        for (int remaining = ready.size(); remaining > 0 && loop.transport.hasRoom(); remaining--) {
            PeerSession session = ready.remove();
            session.ready = false;
            session.transmit();
        }
        if (!ready.isEmpty() && loop.transport.hasRoom()) {
            return 0;
        }
        return Math.min(
                timed.isEmpty() ? Long.MAX_VALUE : nextTick - loop.now,
                livenessCheckScheduled ? nextLivenessCheck - loop.now : Long.MAX_VALUE);
    }

    private void onUnknownSession(PacketFlyweight packet, Contact sender) {
        Peer peer = loop.peers.at(sender);
        PeerSession known = peer == null ? null : peer.session;
        if (packet.target() == 0 && known != null && known.hasRemoteId(packet.source())) {
            known.onPacket(packet);
        } else if (opening.size() < MAX_HALF_OPEN || opening.containsKey(sender.identity())) {
            PeerSession session = openingSessionFor(sender);
            if (packet.target() == 0) {
                session.replyToOpen(packet.source());
            } else {
                session.reportUnknownSession(packet.target(), packet.source());
            }
        }
    }

    private PeerSession openingSessionFor(Contact contact) {
        return opening.computeIfAbsent(contact.identity(), unused -> {
            // Ids are odd, because 0 means no session.
            PeerSession session = new PeerSession(loop, ids.nextLong() | 1, contact);
            byId.put(session.id, session);
            return session;
        });
    }

    /** Ticks every session in the timer list. A session that needs another tick schedules it. */
    private void tick() {
        int count = timed.size();
        nextTick = loop.now + loop.peerTimeout;
        for (int i = 0; i < count; i++) {
            PeerSession session = timed.get(i);
            session.timed = false;
            session.tick();
        }
        timed.subList(0, count).clear();
    }

    private void checkLiveness() {
        livenessCheckScheduled = false;
        Set<String> awaited = loop.matcher.awaitedPeers();
        for (PeerSession session : byId.values()) {
            if (session.isEstablished() && (session.hasPartialState() || awaited.contains(session.peer().name))) {
                session.checkAlive();
                scheduleLivenessCheck();
            }
        }
        loop.peers.connectAwaited(awaited);
    }

    /** Sends an ACK request on each idle session, to find the peers that have died. */
    void checkAllAlive() {
        byId.values().stream().filter(PeerSession::isEstablished).forEach(PeerSession::checkAlive);
    }
}
