package org.jdapl.messaging;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.logging.log4j.LogManager;
import org.jdapl.dat.IaAddress;
import org.jdapl.messaging.MessagingException.Reason;
import org.jspecify.annotations.Nullable;

/** The peers by name, and what becomes of them when links open and end. */
final class PeerTable {
    private final MessengerLoop engine;
    private final Peer self;
    private final Loopback loopback;
    private final Map<String, Peer> byName = new HashMap<>();
    private final Map<IaAddress, Peer> byIdentity = new HashMap<>();

    PeerTable(MessengerLoop engine, Peer self) {
        this.engine = engine;
        this.self = self;
        loopback = new Loopback(engine, self);
    }

    Map<String, Contact> snapshot() {
        Map<String, Contact> contacts = new TreeMap<>();
        byName.forEach((name, peer) -> contacts.put(name, peer.contact));
        return Collections.unmodifiableMap(contacts);
    }

    @Nullable
    Peer at(Contact contact) {
        return byIdentity.get(contact.identity());
    }

    void set(String name, Contact contact) {
        Peer named = byName.get(name);
        Peer peer = at(contact);
        if (named != null && named != peer) {
            drop(named);
            endLink(
                    named,
                    CloseReason.REMOVED,
                    named.failure(Reason.PEER_REMOVED, "has been given the contact " + contact));
        }
        if (peer == null) {
            peer = new Peer(name, contact);
        }
        String oldName = peer.name;
        drop(peer);
        peer.name = name;
        peer.contact = contact;
        peer.set = true;
        enter(peer);
        engine.links.watchSoon();
        if (!oldName.equals(name)) {
            engine.mailbox.fail(oldName, peer.failure(Reason.PEER_REMOVED, "is no longer named " + oldName));
            engine.mailbox.rematch();
        }
    }

    void remove(String name) {
        Peer peer = byName.get(name);
        if (peer != null) {
            MessagingException cause = peer.failure(Reason.PEER_REMOVED, "has been removed");
            drop(peer);
            endLink(peer, CloseReason.REMOVED, cause);
            engine.mailbox.fail(name, cause);
        }
    }

    void send(String name, PendingSend message) {
        Peer peer = byName.get(name);
        if (peer != null) {
            linkOf(peer).send(message);
        } else if (name.equals(self.name)) {
            loopback.send(message);
        } else {
            message.complete(unknown(name));
        }
    }

    void ping(String name, PendingPing ping) {
        Peer peer = byName.get(name);
        if (peer != null) {
            linkOf(peer).ping(ping);
        } else if (name.equals(self.name)) {
            ping.future.complete(Duration.ZERO);
        } else {
            ping.future.completeExceptionally(unknown(name));
        }
    }

    void receive(TagMatcher.Receive receive) {
        engine.mailbox.post(receive);
        if (receive.peer() != null) {
            engine.links.watchSoon();
        }
    }

    /** Calls those of these peers that have no link, since only a link can show that one is dead. */
    void callUnlinked(Set<String> names) {
        names.stream().map(byName::get).filter(Objects::nonNull).forEach(this::linkOf);
    }

    /** Finds or learns the peer of a link whose other end has proved to be there. Returns null if it is turned away. */
    @Nullable
    Peer attach(PeerSession link, Contact contact, String name) {
        Peer peer = link.hasPeer() ? link.peer() : at(contact);
        if (peer != null && peer.link != null && peer.link != link) {
            boolean wasSet = peer.set;
            lose(
                    peer,
                    CloseReason.GAVE_UP,
                    peer.failure(Reason.PEER_RESTARTED, "has restarted, or has forgotten this messenger"));
            peer = wasSet ? peer : null;
        }
        if (peer == null) {
            return learn(link, contact, name);
        }
        peer.lost = false;
        peer.link = link;
        return peer;
    }

    /** Ends a peer's link for a cause that the application has yet to hear of. */
    void lose(Peer peer, CloseReason farewell, MessagingException cause) {
        if (!peer.set) {
            drop(peer);
        }
        boolean known = peer.lost;
        peer.lost = true;
        // Counted first, so that whoever sees a send fail also sees this.
        engine.tally.add(MessengerCounter.PEERS_LOST, known ? 0 : 1);
        endLink(peer, farewell, cause);
        engine.mailbox.fail(peer.name, cause);
        if (!known) {
            tell(listener -> listener.onLost(peer.name, cause));
        }
    }

    void close(MessagingException cause) {
        byName.values().forEach(peer -> endLink(peer, CloseReason.CLOSED, cause));
        loopback.fail(cause);
        engine.mailbox.fail(null, cause);
    }

    private @Nullable Peer learn(PeerSession link, Contact contact, String name) {
        Peer earlier = byName.get(name);
        if (name.equals(self.name) || (earlier == null && byName.size() >= engine.options.maxPeers())) {
            link.turnAway(name.equals(self.name) ? CloseReason.NAME_TAKEN : CloseReason.TABLE_FULL);
            engine.links.checkOnAll();
            return null;
        }
        Peer peer = new Peer(name, contact);
        if (earlier != null) {
            if (earlier.link != null) {
                lose(
                        earlier,
                        CloseReason.GAVE_UP,
                        earlier.failure(Reason.PEER_RESTARTED, "has restarted at " + contact));
            }
            drop(earlier);
            peer.set = earlier.set;
        }
        peer.link = link;
        enter(peer);
        tell(listener -> listener.onLearnt(name, contact));
        return peer;
    }

    private PeerSession linkOf(Peer peer) {
        if (peer.link == null) {
            peer.link = engine.links.call(peer);
        }
        return peer.link;
    }

    private static void endLink(Peer peer, CloseReason farewell, MessagingException cause) {
        PeerSession link = peer.link;
        peer.link = null;
        if (link != null) {
            link.end(farewell, cause);
        }
    }

    private void enter(Peer peer) {
        byName.put(peer.name, peer);
        byIdentity.put(peer.contact.identity(), peer);
    }

    private void drop(Peer peer) {
        byName.remove(peer.name, peer);
        byIdentity.remove(peer.contact.identity(), peer);
    }

    private MessagingException unknown(String name) {
        return new MessagingException(
                Reason.UNKNOWN_PEER, self.name + " has no peer named " + name + "; give its contact to setPeer");
    }

    private void tell(Consumer<PeerListener> news) {
        try {
            news.accept(engine.options.listener());
        } catch (RuntimeException | Error e) {
            LogManager.getLogger("org.jdapl").error("the peer listener of the messenger {} failed", self.name, e);
        }
    }
}
