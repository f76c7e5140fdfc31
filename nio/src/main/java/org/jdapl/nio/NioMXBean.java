package org.jdapl.nio;

import java.util.Map;

/**
 * The counters of a {@link JdaplSelectorProvider}, which JMX shows under a name that matches
 * {@code org.jdapl:type=Nio,*}. The counters cover both open and closed connections. Each end of a TCP connection
 * counts once, so a connection with both ends in this provider counts twice.
 */
public interface NioMXBean {
    /** Returns how many connections have moved from TCP to jdapl. */
    long getMoved();

    /** Returns how many connections are on TCP, or were when they closed. */
    long getNotMoved();

    /**
     * Returns how many connections have not moved, for each reason. For example, {@code SHORT} means that a connection
     * has carried too little or closed too soon, and {@code NO_LISTENER} that jdapl could not be reached at the server.
     */
    Map<String, Long> getReasons();

    /** Returns the bytes that the application has written over jdapl. */
    long getMovedBytesSent();

    /** Returns the bytes that the application has read over jdapl. */
    long getMovedBytesReceived();

    /** Returns the bytes that the application has written over TCP. */
    long getTcpBytesSent();

    /** Returns the bytes that the application has read over TCP. */
    long getTcpBytesReceived();

    /**
     * Returns the latest problem that has kept connections on TCP, such as an entry of {@code dat.conf} that cannot be
     * opened. Returns an empty string if there has been no problem.
     */
    String getProblem();
}
