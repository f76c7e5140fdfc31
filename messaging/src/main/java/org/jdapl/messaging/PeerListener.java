package org.jdapl.messaging;

/** Hears of changes among a messenger's peers, on the messenger's thread. It must not block. */
@FunctionalInterface
public interface PeerListener {
    /**
     * Hears, once, that a peer has left, restarted or stopped answering. Its sends and pings, and the receives that name it,
     * have failed. A peer that was learnt is now out of the table; one that was set stays, and can be tried again.
     */
    void onLost(String peer, MessagingException cause);

    /** Hears that a peer has entered the table by calling this messenger, or has come back at another contact. */
    default void onLearnt(String peer, Contact contact) {}
}
