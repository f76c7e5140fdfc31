package org.jdapl.messaging;

/** A handler for the messages with one tag. See {@link Messenger#subscribe}. Only jdapl implements this interface. */
public interface Subscription extends AutoCloseable {
    /** Returns false once this subscription or its messenger has been closed, or its executor has rejected a task. */
    boolean isActive();

    /**
     * Ends the subscription, without waiting for a call of the handler that is under way. Messages that the handler has not
     * seen become unexpected messages again. A second close does nothing.
     */
    @Override
    void close();
}
