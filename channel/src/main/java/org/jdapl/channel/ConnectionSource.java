package org.jdapl.channel;

import java.io.IOException;
import java.util.List;
import org.jdapl.internal.channel.connection.Connection;
import org.jspecify.annotations.Nullable;

/** Says what follows when a message channel's connection ends: an exception for good, or a gap and another connection. */
interface ConnectionSource {
    /** Passes the signals of every connection on to a channel. */
    void start(Connection.Listener channel);

    /** Returns the newest connection, which may have ended. */
    Connection newest();

    /** Returns the connection to send on after the last one has ended, or null if there is none yet. */
    @Nullable
    Connection nextForSending(Thread caller) throws IOException;

    /** Returns what to read after a receiver has finished, or null if there is nothing yet. */
    @Nullable
    MessageReceiver nextForReceiving(MessageReceiver finished, Thread caller) throws IOException;

    /** Tells whether {@link #nextForSending} would throw or return a connection. */
    boolean hasNewsForSender();

    boolean hasNewsForReceiver();

    /** Makes all later calls throw, and returns the connections that are left to close. */
    List<Connection> close();
}
