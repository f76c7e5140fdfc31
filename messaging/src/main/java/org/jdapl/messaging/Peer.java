package org.jdapl.messaging;

import org.jspecify.annotations.Nullable;

/** An entry of the peer table. */
final class Peer {
    final PingQueue pings = new PingQueue();

    String name;

    /** What the application sees: the contact that it has given, or that the peer was learnt at. */
    Contact contact;

    /** The contact of the peer's datagram endpoint. It is null while a peer at a port has not been found. */
    @Nullable
    Contact endpoint;

    /** Only a peer whose contact is a host and a port has this. */
    @Nullable
    PeerSearch search;

    /**
     * Whether the application added this peer by {@code setPeer}. A peer that was only learnt leaves the table when it
     * is lost.
     */
    boolean configured;

    /** Whether this peer has been reported as lost, and has had no session established since. */
    boolean lost;

    /** The incarnation in the latest session that was established, or 0. */
    long incarnation;

    /** The session that carries this peer's messages, or will once it is established. */
    @Nullable
    PeerSession session;

    TimerQueue.@Nullable Timer livenessTimer;

    Peer(String name, Contact contact) {
        this.name = name;
        this.contact = contact;
    }

    @Nullable
    PeerSession establishedSession() {
        PeerSession current = session;
        return current != null && current.isEstablished() ? current : null;
    }

    /** Returns the search of a peer at a port that has no session now, and otherwise null. */
    @Nullable
    PeerSearch unfinishedSearch() {
        return establishedSession() == null ? search : null;
    }

    /** Fails the sends and the pings that wait outside a session. */
    void failWaiting(MessagingException cause) {
        if (search != null) {
            search.fail(cause);
        }
        pings.fail(cause);
    }

    /** Returns the end of a message that says why a peer at a port has not been found, if that is known. */
    String describeSearch() {
        return search == null ? "" : search.describe();
    }

    MessagingException failure(MessagingException.Reason reason, String what) {
        return new MessagingException(reason, "the peer " + name + " at " + contact + " " + what);
    }

    MessagingException tooLarge(int length, int limit) {
        return failure(
                MessagingException.Reason.TOO_LARGE,
                "refused a message of " + length + " bytes: "
                        + (length > limit
                                ? "its maxMessageSize is " + limit
                                : "its Java heap has no room for the message"));
    }
}
