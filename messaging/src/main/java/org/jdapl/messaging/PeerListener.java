package org.jdapl.messaging;

/** Receives changes among a messenger's peers. Its methods run on the messenger's thread, and must not block. */
@FunctionalInterface
public interface PeerListener {
    /**
     * Called once when a peer has left, restarted or stopped answering. Sends and pings to the peer have failed, and so
     * have receives that name it. A learnt peer is now out of the table. A peer that was added by
     * {@link Messenger#setPeer} stays, and can be tried again.
     */
    void onLost(String peer, MessagingException cause);

    /** Called when a peer has entered the table by contacting this messenger, or has come back at another contact. */
    default void onLearnt(String peer, Contact contact) {}
}
