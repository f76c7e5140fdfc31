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
 * All links, and the greeting that opens one. A link opens only when a hello names its own new id, so no datagram of the past
 * can open or disturb one.
 */
final class SessionTable {
    /** The most links that only strangers have asked for, and that are not open. */
    private static final int MOST_UNPROVEN = 4096;

    private final MessengerLoop engine;
    private final Map<Long, PeerSession> byId = new HashMap<>();

    /** The one link for each contact that is not yet open, whichever side began. */
    private final Map<IaAddress, PeerSession> pending = new HashMap<>();

    private final ArrayDeque<PeerSession> ready = new ArrayDeque<>();
    private final List<PeerSession> timed = new ArrayList<>();
    private final SplittableRandom ids =
            new SplittableRandom(ThreadLocalRandom.current().nextLong() ^ System.nanoTime());

    /** That of the last datagram, which spares a stream the map and its garbage. */
    private @Nullable PeerSession recent;

    private long nextTick;
    private boolean watching;
    private long nextWatch;

    SessionTable(MessengerLoop engine) {
        this.engine = engine;
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    /** Returns a link for a peer that has none. */
    PeerSession call(Peer peer) {
        PeerSession link = pendingFor(peer.contact);
        link.call(peer);
        return link;
    }

    void onDatagram(PacketFlyweight packet, Event event) {
        PacketFlyweight.Hello hello = packet.isOurs() && packet.kind() == PacketFlyweight.HELLO ? packet.hello() : null;
        if (!packet.isOurs() || (packet.kind() == PacketFlyweight.HELLO && hello == null)) {
            engine.tally.add(MessengerCounter.FOREIGN_DATAGRAMS, 1);
            return;
        }
        PeerSession link = recent != null && recent.id == packet.target() ? recent : byId.get(packet.target());
        recent = link;
        if (link != null && link.isWith(packet.source())) {
            link.onPacket(packet);
        } else if (link != null && link.isPending()) {
            if (hello != null) {
                pending.remove(link.contact.identity());
                link.open(packet, hello, Contact.of(link.contact.address(), hello.port()));
            } else if (packet.kind() != PacketFlyweight.GOODBYE) {
                link.greet(packet.source());
            }
        } else if (packet.kind() != PacketFlyweight.GOODBYE && !engine.isClosing()) {
            onStranger(packet, Contact.of(event.sender(), 1));
        }
    }

    void remove(PeerSession link) {
        pending.remove(link.contact.identity(), link);
        byId.remove(link.id);
        recent = null;
    }

    /** Drops those that no peer has. */
    void dropPending() {
        List.copyOf(pending.values()).forEach(PeerSession::discard);
    }

    /** Gives a link a turn at the port. */
    void makeReady(PeerSession link) {
        if (!link.ready) {
            link.ready = true;
            ready.add(link);
        }
    }

    /** Has a link's {@code tick} called, by a time at the latest. */
    void wakeBy(PeerSession link, long time) {
        if (timed.isEmpty() || time - nextTick < 0) {
            nextTick = time;
        }
        if (!link.timed) {
            link.timed = true;
            timed.add(link);
        }
    }

    /** Begins to look, now and then, whether the peers that this side waits for are still there. */
    void watchSoon() {
        if (!watching) {
            watching = true;
            nextWatch = engine.now + engine.peerTimeout / 4;
        }
    }

    /** Does what is due, and returns how long the messenger may then wait for the device. */
    long work() {
        if (watching && engine.now - nextWatch >= 0) {
            watch();
        }
        if (!timed.isEmpty() && engine.now - nextTick >= 0) {
            tick();
        }
        for (int turns = ready.size(); turns > 0 && engine.port.hasRoom(); turns--) {
            PeerSession link = ready.remove();
            link.ready = false;
            link.transmit();
        }
        if (!ready.isEmpty() && engine.port.hasRoom()) {
            return 0;
        }
        return Math.min(
                timed.isEmpty() ? Long.MAX_VALUE : nextTick - engine.now,
                watching ? nextWatch - engine.now : Long.MAX_VALUE);
    }

    private void onStranger(PacketFlyweight packet, Contact sender) {
        Peer peer = engine.peers.at(sender);
        PeerSession known = peer == null ? null : peer.link;
        if (packet.target() == 0 && known != null && known.isWith(packet.source())) {
            known.onPacket(packet);
        } else if (pending.size() < MOST_UNPROVEN || pending.containsKey(sender.identity())) {
            PeerSession link = pendingFor(sender);
            if (packet.target() == 0) {
                link.greet(packet.source());
            } else {
                link.disown(packet.target(), packet.source());
            }
        }
    }

    private PeerSession pendingFor(Contact contact) {
        return pending.computeIfAbsent(contact.identity(), unused -> {
            // Odd, since 0 stands for none.
            PeerSession link = new PeerSession(engine, ids.nextLong() | 1, contact);
            byId.put(link.id, link);
            return link;
        });
    }

    /** Those that need more ticks ask for them again. */
    private void tick() {
        int count = timed.size();
        nextTick = engine.now + engine.peerTimeout;
        for (int i = 0; i < count; i++) {
            PeerSession link = timed.get(i);
            link.timed = false;
            link.tick();
        }
        timed.subList(0, count).clear();
    }

    private void watch() {
        watching = false;
        Set<String> awaited = engine.mailbox.awaitedPeers();
        for (PeerSession link : byId.values()) {
            if (link.isOpen() && (link.isMidway() || awaited.contains(link.peer().name))) {
                link.checkOnPeer();
                watchSoon();
            }
        }
        engine.peers.callUnlinked(awaited);
    }

    /** Finds out which peers have died while idle. */
    void checkOnAll() {
        byId.values().stream().filter(PeerSession::isOpen).forEach(PeerSession::checkOnPeer);
    }
}
