package org.jdapl.messaging;

/**
 * The registration of a handler for the messages with one tag. See {@link Messenger#subscribe}. Only jdapl implements
 * this interface.
 */
public interface Subscription extends AutoCloseable {
    /** Returns false once this subscription or its messenger has been closed, or its executor has rejected a task. */
    boolean isActive();

    /**
     * Ends the subscription, without waiting for a running call of the handler. Messages that the handler has not seen
     * remain as unexpected messages, which a later receive can take. A second close does nothing.
     */
    @Override
    void close();
}
