package org.jdapl.messaging;

import org.jspecify.annotations.Nullable;

/** An entry of the peer table. */
final class Peer {
    String name;
    Contact contact;

    /**
     * Whether the application added this peer by {@code setPeer}. A peer that was only learnt leaves the table when it
     * is lost.
     */
    boolean configured;

    /** Whether this peer has been reported as lost, and has had no session established since. */
    boolean lost;

    /** The session that carries this peer's messages, or will once it is established. */
    @Nullable
    PeerSession session;

    Peer(String name, Contact contact) {
        this.name = name;
        this.contact = contact;
    }

    MessagingException failure(MessagingException.Reason reason, String what) {
        return new MessagingException(reason, "the peer " + name + " at " + contact + " " + what);
    }

    MessagingException tooLarge(int length, int limit) {
        return failure(
                MessagingException.Reason.TOO_LARGE,
                "refused a message of " + length + " bytes: "
                        + (length > limit ? "its maxMessageSize is " + limit : "its heap has no room"));
    }
}
