package org.jdapl.channel;

import org.jspecify.annotations.Nullable;

/**
 * Thrown when a channel with a {@link ReconnectPolicy} has lost its connection. The point between the old connection
 * and the next is a <em>gap</em>, at which messages may be missing in both directions. The call that throws this
 * exception has sent or received nothing.
 *
 * <p>The channel stops at the gap until some thread calls {@link #resume}, so that the application cannot overlook the
 * loss. Until then every send throws this exception, and so does every receive once the messages of the old connection
 * have been received. jdapl never resends a message, because only the application knows whether a duplicate would do
 * harm.
 */
public final class GapException extends ChannelException {
    private static final long serialVersionUID = 1;

    private final long unconfirmed;
    private final transient @Nullable Runnable resumption;

    GapException(String message, long unconfirmed, Runnable resumption) {
        super(message);
        this.unconfirmed = unconfirmed;
        this.resumption = resumption;
    }

    /**
     * Returns how many messages may not have reached the peer's application. These are the last messages that were sent
     * before the gap. The peer's application has received all the earlier messages of the same connection.
     */
    public long unconfirmed() {
        return unconfirmed;
    }

    /**
     * Lets the channel continue on its next connection, as soon as there is one. Asynchronous sends that were still
     * waiting fail, and are not sent on the new connection. This call never waits, and a second call for the same gap
     * does nothing.
     *
     * <p>Unread messages of the old connection are still received afterwards, and no exception then marks their end. So
     * if a send has thrown this exception and replies may be unread, go on receiving, and resume when a receive throws.
     */
    public void resume() {
        if (resumption != null) {
            resumption.run();
        }
    }
}
