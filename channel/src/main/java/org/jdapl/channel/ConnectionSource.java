package org.jdapl.channel;

import java.io.IOException;
import java.util.List;
import org.jdapl.internal.channel.connection.Connection;
import org.jspecify.annotations.Nullable;

/** Says what follows when a message channel's connection ends: an exception for good, or a gap and another connection. */
interface ConnectionSource {
    /**
     * Passes the signals of every connection on to a channel.
     *
     * @param beforeResuming runs while calls still meet the gap that is about to be passed
     */
    void start(Connection.Listener channel, Runnable beforeResuming);

    /** Returns the newest connection, which may have ended. */
    Connection newest();

    /** Returns the connection to send on, or null if there is none yet. It throws the end or the gap that is in the way. */
    @Nullable
    Connection forSending() throws IOException;

    /** Returns what to read after a receiver has finished, or null if there is nothing yet. It throws likewise. */
    @Nullable
    MessageReceiver after(MessageReceiver finished) throws IOException;

    /** Tells whether {@link #forSending} would throw or return a connection. */
    boolean hasNewsForSender();

    boolean hasNewsForReceiver();

    /** Makes all later calls throw, and returns the connections that are left to close. */
    List<Connection> close();

    /** Throws if messages may have been lost with a connection, and no call has said so. */
    void requireNoSilentLoss() throws IOException;
}
