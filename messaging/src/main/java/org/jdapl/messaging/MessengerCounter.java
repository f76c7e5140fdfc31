package org.jdapl.messaging;

/** The counters that {@link Messenger#counters} returns. */
public enum MessengerCounter {
    /** Sends that succeeded. */
    MESSAGES_SENT,
    /** Messages that arrived whole, whether or not a receive has taken them. */
    MESSAGES_RECEIVED,
    /** Incoming messages that this messenger refused as too large. */
    MESSAGES_REFUSED,
    /** The bytes that currently count against {@link MessengerOptions#maxUnexpectedBytes}. This value can decrease. */
    UNEXPECTED_BYTES,
    /** Datagrams of every kind that were sent. */
    DATAGRAMS_SENT,
    /** Retransmitted datagrams that carry a message or a fragment of one. */
    DATAGRAMS_RESENT,
    /** Received duplicates of datagrams that carry a message or a fragment of one. */
    DUPLICATES,
    /** Datagrams that were dropped because they were malformed, or of another protocol or version. */
    FOREIGN_DATAGRAMS,
    /** Bytes that were sent without a copy, because the device read them directly from the application's buffers. */
    UNCOPIED_BYTES,
    /** Peers that were reported as lost. */
    PEERS_LOST,
    /** Unexpected messages that were dropped after {@link MessengerOptions#unexpectedTimeout}. */
    MESSAGES_EXPIRED,
    /**
     * How often a peer's message has waited for {@link MessengerOptions#peerTimeout} because this messenger had no room
     * for it. See {@link PeerListener#onHeldBack}.
     */
    PEERS_HELD_BACK
}
