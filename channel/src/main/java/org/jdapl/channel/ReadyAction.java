package org.jdapl.channel;

import java.io.IOException;

/** What a {@link ChannelSelector} runs when something is ready. */
@FunctionalInterface
public interface ReadyAction {
    /** Accepts, receives or sends, without waiting. An exception ends the select, and reaches its caller. */
    void run() throws IOException, InterruptedException;
}
