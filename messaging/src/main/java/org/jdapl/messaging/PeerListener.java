package org.jdapl.messaging;

/**
 * Is notified when a messenger's peers are learnt, lost or held back. The methods run on the messenger's thread, and
 * must not block.
 */
@FunctionalInterface
public interface PeerListener {
    /**
     * Called once when a peer has left, restarted or stopped answering. The pending sends and pings to the peer have
     * failed, and so have the receives that name the peer. A peer that was added by {@link Messenger#setPeer} stays in
     * the peer table, and the next send to it tries again. A learnt peer, which entered the table by contacting this
     * messenger, has been removed.
     */
    void onLost(String peer, MessagingException cause);

    /**
     * Called when a peer has entered the peer table by contacting this messenger, or has come back with a different
     * contact. For a peer whose contact is a host and a port, this method is called each time that the peer has been
     * found: the first time, and again after each loss.
     */
    default void onLearnt(String peer, Contact contact) {}

    /**
     * Called when a peer's message has waited for {@link MessengerOptions#peerTimeout}, because it matches no receive
     * and does not fit in {@link MessengerOptions#maxUnexpectedBytes}. The peer's later messages wait behind that
     * message, and no send fails. To make room, receive or {@linkplain Messenger#discardUnexpected discard} unexpected
     * messages. The cause has the details.
     */
    default void onHeldBack(String peer, MessagingException cause) {}
}
