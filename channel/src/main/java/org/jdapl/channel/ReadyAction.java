package org.jdapl.channel;

import java.io.IOException;

/** The action that a {@link ChannelSelector} runs when a channel, a stream or a listener is ready. */
@FunctionalInterface
public interface ReadyAction {
    /**
     * Accepts, receives or sends. The action should not wait, because the selector runs no other action meanwhile. If
     * the action throws, {@link ChannelSelector#select} ends with that exception.
     */
    void run() throws IOException, InterruptedException;
}
