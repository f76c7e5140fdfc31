package org.jdapl.channel;

import java.io.IOException;

/** Handles the messages that {@link MessageChannel#poll} finds. */
@FunctionalInterface
public interface MessageHandler {
    /**
     * Handles one message. The view is valid only until this method returns, so copy the bytes that you want to keep.
     * If the handler closes the network or its adapter, the view becomes invalid at once.
     *
     * <p>The handler may send on the channel, and may close the channel. A receive from the same channel finds no
     * message while the handler runs.
     */
    void onMessage(MessageView message) throws IOException;
}
