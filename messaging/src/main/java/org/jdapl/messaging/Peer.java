package org.jdapl.messaging;

import org.jspecify.annotations.Nullable;

/** An entry of the peer table. */
final class Peer {
    String name;
    Contact contact;

    /** Whether the application put it there. One that was only learnt leaves the table when it is lost. */
    boolean set;

    /** Whether it has been reported as lost, and not been heard from since. */
    boolean lost;

    /** The link that carries its messages, or will once it is open. */
    @Nullable
    PeerSession link;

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
