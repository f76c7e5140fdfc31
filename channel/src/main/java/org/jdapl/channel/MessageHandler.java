package org.jdapl.channel;

import java.io.IOException;

/** Takes the messages of {@link MessageChannel#poll}. */
@FunctionalInterface
public interface MessageHandler {
    /**
     * Handles one message, whose view is valid until this method returns, unless it closes the network or its adapter. The handler may send on the channel or close it, but
     * finds no message if it receives from it.
     */
    void onMessage(MessageView message) throws IOException;
}
