package org.jdapl.nio;

import java.util.Map;

/**
 * The counters of a {@link JdaplSelectorProvider}, which JMX shows under a name that matches {@code org.jdapl:type=Nio,*}. Each end of a TCP connection
 * counts once, whether it is open or closed.
 */
public interface NioMXBean {
    /** Returns how many connections have moved to jdapl. */
    long getMoved();

    /** Returns how many connections are on TCP, or were when they closed. */
    long getNotMoved();

    /** Returns the connections that have not moved by their reason, such as {@code NO_LISTENER}. */
    Map<String, Long> getReasons();

    /** Returns the bytes that the application has written over jdapl. */
    long getMovedBytesSent();

    /** Returns the bytes that the application has read over jdapl. */
    long getMovedBytesReceived();

    /** Returns the bytes that the application has written over TCP. */
    long getTcpBytesSent();

    /** Returns the bytes that the application has read over TCP. */
    long getTcpBytesReceived();

    /** Returns the latest trouble that has kept connections on TCP, such as an entry that cannot be opened, or an empty text. */
    String getProblem();
}
