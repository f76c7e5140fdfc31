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

    /**
     * Called when a peer has entered the table by contacting this messenger, or has come back at another contact. For a
     * peer whose contact is a host and a port, it is called each time that the peer has been found: at first, and after
     * each loss.
     */
    default void onLearnt(String peer, Contact contact) {}

    /**
     * Called when a peer's message has waited for {@link MessengerOptions#peerTimeout}, because it matches no receive and
     * finds no room among the unexpected messages. The peer's later messages wait behind it. The cause has the details.
     */
    default void onHeldBack(String peer, MessagingException cause) {}
}
