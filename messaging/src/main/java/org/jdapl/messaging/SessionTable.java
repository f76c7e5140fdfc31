package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.Event;
import org.jdapl.dat.IaAddress;
import org.jspecify.annotations.Nullable;

/**
 * All sessions, and the three-way OPEN exchange that establishes one. A session is established only by an OPEN that
 * carries the session's new random id, so a stale datagram can neither establish nor disturb one.
 */
final class SessionTable {
    /** Unknown peers can create half-open sessions only up to this number. */
    private static final int MAX_HALF_OPEN = 4096;

    /** A proxy passes on the last datagrams of a dead peer by another way than the news of its death. */
    private static final long LAST_DATAGRAMS_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final MessengerLoop loop;
    private final Map<Long, PeerSession> byId = new HashMap<>();

    /** The half-open sessions. A contact has at most one, whichever side began it. */
    private final Map<IaAddress, PeerSession> opening = new HashMap<>();

    /** The sessions with each adapter, for a device that reports the death of one by its LID. */
    private final Map<Integer, Set<PeerSession>> byLid = new HashMap<>();

    private final ArrayDeque<PeerSession> ready = new ArrayDeque<>();
    private final SplittableRandom ids =
            new SplittableRandom(ThreadLocalRandom.current().nextLong() ^ System.nanoTime());

    /**
     * The session of the last datagram. Caching it saves a map lookup, and a boxed key, for each datagram of a stream.
     */
    private @Nullable PeerSession lastSession;

    SessionTable(MessengerLoop loop) {
        this.loop = loop;
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    /** Starts to open a session with a peer that has none. */
    PeerSession connect(Peer peer, Contact endpoint) {
        assert loop.holdsLock();
        PeerSession session = openingSessionFor(endpoint);
        session.connect(peer);
        return session;
    }

    void onDatagram(PacketFlyweight packet, Event event) {
        assert loop.holdsLock();
        boolean valid = packet.isValid();
        PacketFlyweight.OpenParams openParams =
                valid && packet.kind() == PacketFlyweight.OPEN ? packet.openParams() : null;
        if (!valid || (packet.kind() == PacketFlyweight.OPEN && openParams == null)) {
            loop.counters.add(MessengerCounter.FOREIGN_DATAGRAMS, 1);
            return;
        }
        PeerSession session = lastSession;
        if (session == null || session.id != packet.target()) {
            session = byId.get(packet.target());
            lastSession = session;
        }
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

    /** Ends the sessions with an adapter that the device knows to be gone, after its last datagrams have been handled. */
    void onAdapterLost(int lid, String reason) {
        List<PeerSession> sessions = List.copyOf(byLid.getOrDefault(lid, Set.of()));
        if (!sessions.isEmpty()) {
            loop.timers
                    .newTimer(() -> {
                        loop.transport.drain();
                        sessions.forEach(session -> session.onUnreachable(
                                MessagingException.Reason.PEER_UNREACHABLE, "is gone: " + reason));
                    })
                    .after(LAST_DATAGRAMS_NANOS);
        }
    }

    void remove(PeerSession session) {
        assert loop.holdsLock();
        opening.remove(session.contact.identity(), session);
        byId.remove(session.id);
        byLid.computeIfPresent(
                session.contact.address().lid(),
                (lid, sessions) -> sessions.remove(session) && sessions.isEmpty() ? null : sessions);
        lastSession = null;
    }

    /** Discards the half-open sessions that remain once every peer's session has ended. */
    void discardOpening() {
        List.copyOf(opening.values()).forEach(PeerSession::discard);
    }

    /** Queues a session to transmit. */
    void makeReady(PeerSession session) {
        assert loop.holdsLock();
        if (!session.ready) {
            session.ready = true;
            ready.add(session);
        }
    }

    boolean canTransmit() {
        return !ready.isEmpty() && loop.transport.hasRoom();
    }

    /** Tells whether all that is due is one ACK, which should wait for the application's reply. */
    boolean tryDelayAck() {
        return ready.size() == 1 && ready.element().tryDelayAck();
    }

    /** Gives each session that is ready one turn. */
    void transmit() {
        for (int remaining = ready.size(); remaining > 0 && loop.transport.hasRoom(); remaining--) {
            PeerSession session = ready.remove();
            session.ready = false;
            session.transmit();
        }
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
        return opening.computeIfAbsent(contact.identity(), identity -> {
            // Ids are odd, because 0 means no session.
            PeerSession session = new PeerSession(loop, ids.nextLong() | 1, contact);
            byId.put(session.id, session);
            byLid.computeIfAbsent(identity.lid(), unused -> new HashSet<>(2)).add(session);
            return session;
        });
    }
}
