package org.jdapl.messaging;

import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.jvm.LogQueue;
import org.jdapl.messaging.MessagingException.Reason;
import org.jspecify.annotations.Nullable;

/**
 * The peers by name and by address. This class decides what happens to a peer when its session is established or ends.
 */
final class PeerTable {
    final LivenessChecks liveness;

    private final MessengerLoop loop;
    private final String ownName;
    private final Loopback loopback;
    private final Map<String, Peer> byName = new ConcurrentHashMap<>();
    private final Map<IaAddress, Peer> byIdentity = new HashMap<>();

    PeerTable(MessengerLoop loop) {
        this.loop = loop;
        ownName = loop.openParams.name();
        loopback = new Loopback(loop);
        liveness = new LivenessChecks(loop, this);
    }

    /** Any thread may call this. */
    Collection<Peer> all() {
        return byName.values();
    }

    /** Any thread may call this. */
    Map<String, Contact> snapshot() {
        Map<String, Contact> contacts = new TreeMap<>();
        byName.forEach((name, peer) -> contacts.put(name, peer.contact));
        return Collections.unmodifiableMap(contacts);
    }

    boolean contains(Peer peer) {
        return byName.get(peer.name) == peer;
    }

    @Nullable
    Peer at(Contact endpoint) {
        return byIdentity.get(endpoint.identity());
    }

    /** Gives a name to the messenger at a datagram endpoint. */
    void setEndpoint(String name, Contact contact) {
        Peer named = byName.get(name);
        Peer peer = at(contact);
        if (named != null && named != peer) {
            replaceContact(named, contact);
        }
        if (peer == null) {
            peer = new Peer(name, contact);
        }
        String oldName = peer.name;
        unindex(peer);
        peer.name = name;
        peer.contact = contact;
        peer.configured = true;
        index(peer, contact);
        PeerSearch search = peer.search;
        if (search != null) {
            peer.search = null;
            search.handOver(sessionOf(peer));
        }
        if (!oldName.equals(name)) {
            onRenamed(peer, oldName);
        }
        liveness.watchIfNeeded(peer);
    }

    /** Gives a name to whichever messenger listens at a port. A peer that was learnt under that name is taken to be it. */
    void setPort(String name, Contact contact) {
        Peer peer = byName.get(name);
        if (peer != null && peer.search != null && peer.contact.equals(contact)) {
            peer.search.seek();
            return;
        }
        if (peer != null && peer.configured) {
            replaceContact(peer, contact);
            peer = null;
        }
        if (peer == null) {
            peer = new Peer(name, contact);
            byName.put(name, peer);
        }
        peer.contact = contact;
        peer.configured = true;
        peer.search = new PeerSearch(loop, peer);
        if (loop.matcher.awaits(name)) {
            await(name);
        }
    }

    void remove(String name) {
        Peer peer = byName.get(name);
        if (peer != null) {
            MessagingException cause = peer.failure(Reason.PEER_REMOVED, "has been removed by removePeer");
            unindex(peer);
            endSession(peer, CloseReason.REMOVED, cause);
            loop.matcher.fail(name, cause);
        }
    }

    void send(String name, PendingSend message) {
        Peer peer = byName.get(name);
        if (peer != null) {
            PeerSearch search = peer.unfinishedSearch();
            if (search != null) {
                search.hold(message);
            } else {
                sessionOf(peer).send(message);
            }
        } else if (name.equals(ownName)) {
            loopback.send(message);
        } else {
            message.finish(unknown(name));
        }
    }

    void ping(String name, PendingPing ping) {
        Peer peer = byName.get(name);
        if (peer != null) {
            peer.pings.add(ping);
            ping.startTimer(peer);
            PeerSearch search = peer.unfinishedSearch();
            if (search != null) {
                search.demand();
            } else {
                sessionOf(peer).requestAck();
            }
        } else if (name.equals(ownName)) {
            ping.succeed(Duration.ZERO);
        } else {
            ping.fail(unknown(name));
        }
    }

    /** Makes sure that a receive which names a peer fails if that peer is dead. */
    void await(String name) {
        Peer peer = byName.get(name);
        if (peer == null) {
            return;
        }
        PeerSearch search = peer.unfinishedSearch();
        if (search != null) {
            search.demand();
        } else if (peer.search == null) {
            liveness.watch(peer);
        }
    }

    /** Returns a peer's session, which this opens if there is none. The peer's endpoint is known. */
    PeerSession sessionOf(Peer peer) {
        if (peer.session == null) {
            peer.session = loop.sessions.connect(peer, Objects.requireNonNull(peer.endpoint));
        }
        return peer.session;
    }

    /** Takes the result of looking up a peer's port. */
    void onFound(Peer peer, Contact endpoint, long incarnation) {
        // A card may have given the number of a dead messenger's endpoint to this one.
        Peer predecessor = at(endpoint);
        PeerSession stale = predecessor == null ? null : predecessor.establishedSession();
        if (stale != null && stale.remoteIncarnation() != incarnation) {
            lose(stale.peer(), CloseReason.GAVE_UP, stale.forgotten(incarnation));
        }
        Peer known = at(endpoint);
        if (known != peer) {
            giveUpEndpoint(peer, endpoint);
            if (known != null) {
                // A messenger has only one name, and the application has chosen this one.
                unindex(known);
                known.failWaiting(known.failure(Reason.PEER_REMOVED, "has been renamed to " + peer.name));
                peer.incarnation = known.incarnation;
                peer.session = known.session;
                onRenamed(peer, known.name);
            }
            index(peer, endpoint);
        }
        PeerSession session = sessionOf(peer);
        if (known != peer && session.isEstablished()) {
            adopt(peer, session, endpoint);
        }
    }

    /** Finds or learns the peer of a session that has just been established. Returns null if the peer is rejected. */
    @Nullable
    Peer attach(PeerSession session, Contact endpoint, String name) {
        Peer peer = session.hasPeer() ? session.peer() : at(endpoint);
        if (peer != null && peer.session != null && peer.session != session) {
            lose(peer, CloseReason.GAVE_UP, peer.session.forgotten(session.remoteIncarnation()));
            peer = peer.configured ? peer : null;
        }
        if (peer == null) {
            return learn(session, endpoint, name);
        }
        adopt(peer, session, endpoint);
        return peer;
    }

    /** Ends a peer's session, and reports the loss to the application unless it has been reported already. */
    void lose(Peer peer, CloseReason closeReason, MessagingException cause) {
        assert loop.holdsLock();
        if (!peer.configured) {
            unindex(peer);
        }
        boolean alreadyReported = peer.lost;
        peer.lost = true;
        loop.counters.add(MessengerCounter.PEERS_LOST, alreadyReported ? 0 : 1);
        endSession(peer, closeReason, cause);
        loop.matcher.fail(peer.name, cause);
        if (peer.search != null) {
            // A card may give the endpoint's number to any other process next.
            forgetEndpoint(peer);
            peer.search.onLost(closeReason);
        }
        if (!alreadyReported) {
            String name = peer.name;
            notifyListener(listener -> listener.onLost(name, cause));
        }
    }

    /** Reports that this side has held a peer back for {@code peerTimeout}. */
    void reportHeldBack(Peer peer, Arrival arrival) {
        MessagingException cause = peer.failure(
                Reason.HELD_BACK,
                "has been held back by " + ownName + " for "
                        + loop.options.peerTimeout().toMillis() + " ms: its message of "
                        + arrival.length + " bytes with tag " + arrival.tag
                        + " matches no receive, and unexpected messages take "
                        + loop.counters.get(MessengerCounter.UNEXPECTED_BYTES) + " of the "
                        + loop.options.maxUnexpectedBytes()
                        + " bytes of maxUnexpectedBytes; receive or discard the unexpected messages,"
                        + " or set unexpectedTimeout");
        loop.counters.add(MessengerCounter.PEERS_HELD_BACK, 1);
        loop.log.warn(cause.getMessage());
        String name = peer.name;
        notifyListener(listener -> listener.onHeldBack(name, cause));
    }

    void close(MessagingException cause) {
        byName.values().forEach(peer -> endSession(peer, CloseReason.CLOSED, cause));
        loopback.fail(cause);
        loop.matcher.failAll(cause);
    }

    private @Nullable Peer learn(PeerSession session, Contact endpoint, String name) {
        Peer peer = byName.get(name);
        if (name.equals(ownName) || (peer == null && byName.size() >= loop.options.maxPeers())) {
            session.beginClose(name.equals(ownName) ? CloseReason.NAME_TAKEN : CloseReason.TABLE_FULL);
            liveness.checkAll(byName.values());
            return null;
        }
        if (peer == null) {
            peer = new Peer(name, endpoint);
        } else {
            giveUpEndpoint(peer, endpoint);
        }
        adopt(peer, session, endpoint);
        if (peer.search == null) {
            peer.contact = endpoint;
            notifyListener(listener -> listener.onLearnt(name, endpoint));
        }
        return peer;
    }

    /** Ends the session of a peer that has turned up at another endpoint. */
    private void giveUpEndpoint(Peer peer, Contact successor) {
        PeerSession session = peer.session;
        if (session != null) {
            MessagingException cause = peer.failure(Reason.PEER_RESTARTED, "has restarted at " + successor);
            if (peer.unfinishedSearch() != null) {
                // The peer's sends wait in its search, and go on to the successor.
                peer.session = null;
                session.end(CloseReason.REPLACED, cause);
            } else {
                lose(peer, CloseReason.REPLACED, cause);
            }
        }
        forgetEndpoint(peer);
        if (peer.search != null) {
            peer.search.seek();
        }
    }

    private void adopt(Peer peer, PeerSession session, Contact endpoint) {
        if (peer.endpoint == null) {
            index(peer, endpoint);
        }
        peer.lost = false;
        peer.session = session;
        peer.incarnation = session.remoteIncarnation();
        liveness.watchIfNeeded(peer);
        if (!peer.pings.isEmpty()) {
            session.requestAck();
        }
        if (peer.search != null) {
            peer.search.handOver(session);
            String name = peer.name;
            Contact contact = peer.contact;
            notifyListener(listener -> listener.onLearnt(name, contact));
        }
    }

    private void onRenamed(Peer peer, String oldName) {
        loop.matcher.fail(oldName, peer.failure(Reason.PEER_REMOVED, "is no longer named " + oldName));
        loop.matcher.rename(oldName, peer.incarnation, peer.name);
        if (peer.session != null) {
            peer.session.moveTo(peer);
        }
    }

    private void replaceContact(Peer peer, Contact contact) {
        unindex(peer);
        endSession(
                peer,
                CloseReason.REMOVED,
                peer.failure(Reason.PEER_REMOVED, "has been given the new contact " + contact));
    }

    private static void endSession(Peer peer, CloseReason closeReason, MessagingException cause) {
        PeerSession session = peer.session;
        peer.session = null;
        if (session != null) {
            session.end(closeReason, cause);
        }
        peer.failWaiting(cause);
    }

    private void index(Peer peer, Contact endpoint) {
        peer.endpoint = endpoint;
        byName.put(peer.name, peer);
        byIdentity.put(endpoint.identity(), peer);
    }

    private void unindex(Peer peer) {
        byName.remove(peer.name, peer);
        forgetEndpoint(peer);
    }

    private void forgetEndpoint(Peer peer) {
        if (peer.endpoint != null) {
            byIdentity.remove(peer.endpoint.identity(), peer);
            peer.endpoint = null;
        }
    }

    private MessagingException unknown(String name) {
        return new MessagingException(
                Reason.UNKNOWN_PEER, ownName + " has no peer named " + name + "; add the peer with setPeer");
    }

    private void notifyListener(Consumer<PeerListener> notification) {
        if (loop.options.hasListener()) {
            loop.completions.add(() -> {
                try {
                    notification.accept(loop.options.listener());
                } catch (RuntimeException | Error e) {
                    LogQueue.add(
                            System.Logger.Level.ERROR, "the peer listener of the messenger " + ownName + " failed", e);
                }
            });
        }
    }
}
