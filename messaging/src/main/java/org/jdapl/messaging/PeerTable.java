package org.jdapl.messaging;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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
    private final MessengerLoop loop;
    private final Peer self;
    private final Loopback loopback;
    private final Map<String, Peer> byName = new ConcurrentHashMap<>();
    private final Map<IaAddress, Peer> byIdentity = new HashMap<>();

    PeerTable(MessengerLoop loop, Peer self) {
        this.loop = loop;
        this.self = self;
        loopback = new Loopback(loop.matcher, loop.completions, loop.counters, loop.options.maxMessageSize(), self);
    }

    /** Any thread may call this. */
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
        assert loop.isLoopThread();
        Peer named = byName.get(name);
        Peer peer = at(contact);
        if (named != null && named != peer) {
            unindex(named);
            endSession(
                    named,
                    CloseReason.REMOVED,
                    named.failure(Reason.PEER_REMOVED, "has been given the contact " + contact));
        }
        if (peer == null) {
            peer = new Peer(name, contact);
        }
        String oldName = peer.name;
        unindex(peer);
        peer.name = name;
        peer.contact = contact;
        peer.configured = true;
        index(peer);
        loop.sessions.scheduleLivenessCheck();
        if (!oldName.equals(name)) {
            loop.matcher.fail(oldName, peer.failure(Reason.PEER_REMOVED, "is no longer named " + oldName));
            loop.matcher.rematch();
        }
    }

    void remove(String name) {
        assert loop.isLoopThread();
        Peer peer = byName.get(name);
        if (peer != null) {
            MessagingException cause = peer.failure(Reason.PEER_REMOVED, "has been removed");
            unindex(peer);
            endSession(peer, CloseReason.REMOVED, cause);
            loop.matcher.fail(name, cause);
        }
    }

    void send(String name, PendingSend message) {
        assert loop.isLoopThread();
        Peer peer = byName.get(name);
        if (peer != null) {
            sessionOf(peer).send(message);
        } else if (name.equals(self.name)) {
            loopback.send(message);
        } else {
            message.complete(unknown(name));
        }
    }

    void ping(String name, PendingPing ping) {
        assert loop.isLoopThread();
        Peer peer = byName.get(name);
        if (peer != null) {
            sessionOf(peer).ping(ping);
        } else if (name.equals(self.name)) {
            ping.future.complete(Duration.ZERO);
        } else {
            ping.future.completeExceptionally(unknown(name));
        }
    }

    void receive(TagMatcher.Receive receive) {
        assert loop.isLoopThread();
        loop.matcher.post(receive);
        if (receive.peer() != null) {
            loop.sessions.scheduleLivenessCheck();
        }
    }

    /** Opens a session with each named peer that has none, because only a session can detect that a peer is dead. */
    void connectAwaited(Set<String> names) {
        names.stream().map(byName::get).filter(Objects::nonNull).forEach(this::sessionOf);
    }

    /** Finds or learns the peer of a session that has just been established. Returns null if the peer is rejected. */
    @Nullable
    Peer attach(PeerSession session, Contact contact, String name) {
        assert loop.isLoopThread();
        Peer peer = session.hasPeer() ? session.peer() : at(contact);
        if (peer != null && peer.session != null && peer.session != session) {
            boolean wasConfigured = peer.configured;
            lose(
                    peer,
                    CloseReason.GAVE_UP,
                    peer.failure(Reason.PEER_RESTARTED, "has restarted, or has forgotten this messenger"));
            peer = wasConfigured ? peer : null;
        }
        if (peer == null) {
            return learn(session, contact, name);
        }
        peer.lost = false;
        peer.session = session;
        return peer;
    }

    /** Ends a peer's session, and reports the loss to the application unless it has been reported already. */
    void lose(Peer peer, CloseReason closeReason, MessagingException cause) {
        assert loop.isLoopThread();
        if (!peer.configured) {
            unindex(peer);
        }
        boolean alreadyReported = peer.lost;
        peer.lost = true;
        // The loss is counted first, so that a thread which sees a send fail also sees the count.
        loop.counters.add(MessengerCounter.PEERS_LOST, alreadyReported ? 0 : 1);
        endSession(peer, closeReason, cause);
        loop.matcher.fail(peer.name, cause);
        if (!alreadyReported) {
            notifyListener(listener -> listener.onLost(peer.name, cause));
        }
    }

    void close(MessagingException cause) {
        assert loop.isLoopThread();
        byName.values().forEach(peer -> endSession(peer, CloseReason.CLOSED, cause));
        loopback.fail(cause);
        loop.matcher.fail(null, cause);
    }

    private @Nullable Peer learn(PeerSession session, Contact contact, String name) {
        Peer earlier = byName.get(name);
        if (name.equals(self.name) || (earlier == null && byName.size() >= loop.options.maxPeers())) {
            session.beginClose(name.equals(self.name) ? CloseReason.NAME_TAKEN : CloseReason.TABLE_FULL);
            loop.sessions.checkAllAlive();
            return null;
        }
        Peer peer = new Peer(name, contact);
        if (earlier != null) {
            if (earlier.session != null) {
                lose(
                        earlier,
                        CloseReason.GAVE_UP,
                        earlier.failure(Reason.PEER_RESTARTED, "has restarted at " + contact));
            }
            unindex(earlier);
            peer.configured = earlier.configured;
        }
        peer.session = session;
        index(peer);
        notifyListener(listener -> listener.onLearnt(name, contact));
        return peer;
    }

    private PeerSession sessionOf(Peer peer) {
        if (peer.session == null) {
            peer.session = loop.sessions.connect(peer);
        }
        return peer.session;
    }

    private static void endSession(Peer peer, CloseReason closeReason, MessagingException cause) {
        PeerSession session = peer.session;
        peer.session = null;
        if (session != null) {
            session.end(closeReason, cause);
        }
    }

    private void index(Peer peer) {
        byName.put(peer.name, peer);
        byIdentity.put(peer.contact.identity(), peer);
    }

    private void unindex(Peer peer) {
        byName.remove(peer.name, peer);
        byIdentity.remove(peer.contact.identity(), peer);
    }

    private MessagingException unknown(String name) {
        return new MessagingException(
                Reason.UNKNOWN_PEER, self.name + " has no peer named " + name + "; give its contact to setPeer");
    }

    private void notifyListener(Consumer<PeerListener> notification) {
        try {
            notification.accept(loop.options.listener());
        } catch (RuntimeException | Error e) {
            LogQueue.add(Level.ERROR, "the peer listener of the messenger " + self.name + " failed", e);
        }
    }
}
