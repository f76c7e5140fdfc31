package org.jdapl.internal.nio.stream;

/** The JDK's ways of closing a connection. With a linger time of 0, each gives the peer a reset. */
public enum CloseStyle {
    /** Gives a reset if there is unread data. */
    CHANNEL,

    /** For a channel that does not block, and that a selector has: ends the output in good order, and never lingers. */
    REGISTERED,

    /** For a {@link java.net.Socket}: ends the output in good order. */
    SOCKET
}
