package org.jdapl.internal.channel.endpoint;

/**
 * The limits that a network's options give each of its connections.
 *
 * @param ringSize a power of two
 * @param mayGrow whether a ring in shared memory may outgrow that size during a fast stream
 * @param lingerNanos how long a close in the background waits for a peer that has stopped
 */
public record ConnectionLimits(int ringSize, boolean mayGrow, int maxMessageSize, long lingerNanos) {
    public static final int MIN_RING_SIZE = 4 << 10;
    public static final int MAX_RING_SIZE = 256 << 20;
}
