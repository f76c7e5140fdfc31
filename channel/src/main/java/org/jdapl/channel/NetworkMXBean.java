package org.jdapl.channel;

/**
 * The counters of a {@link Network} since it was opened. JMX also shows them, under {@code org.jdapl:type=Network}.
 * Each call reads the current value, which may lag a little behind a busy thread. Only jdapl implements this interface.
 */
public interface NetworkMXBean {
    /** Returns the name of the entry of {@code dat.conf} on which the network runs. */
    String getEntry();

    /** Returns how many channels and streams are open on this side. */
    long getOpenChannels();

    /** Returns how many connections have been made, as a client or as a server. Each reconnection counts. */
    long getConnections();

    /** Returns how many connection requests the listeners have rejected. */
    long getRejections();

    /** Returns how many connections were lost without an orderly close. See {@link PeerLostException}. */
    long getPeersLost();

    /** Returns how many messages have been sent. */
    long getMessagesSent();

    /** Returns how many messages the application has received. */
    long getMessagesReceived();

    /** Returns the bytes that have been sent in messages and streams. */
    long getBytesSent();

    /** Returns the bytes that the application has received in messages and streams. */
    long getBytesReceived();

    /** Returns the bytes that this side has read from memory that peers exposed. */
    long getRemoteBytesRead();

    /** Returns the bytes that this side has written to memory that peers exposed. */
    long getRemoteBytesWritten();

    /** Returns how often a waiting call has put its thread to sleep. */
    long getSleeps();

    /** Returns how often a send through shared memory has had to wake up its receiver. */
    long getWakeUps();
}
