package org.jdapl.messaging;

/** Something that a messenger counts. */
public enum MessengerCounter {
    /** Sends that succeeded. */
    MESSAGES_SENT,
    /** Messages that arrived whole, whether or not a receive has taken them. */
    MESSAGES_RECEIVED,
    /** Announced messages that were refused for their length. */
    MESSAGES_REFUSED,
    /** The bytes now charged against {@link MessengerOptions#maxUnexpectedBytes}. This value can decrease. */
    UNEXPECTED_BYTES,
    /** Datagrams of every kind that were sent. */
    DATAGRAMS_SENT,
    /** Retransmitted datagrams that carry a message or a fragment of one. */
    DATAGRAMS_RESENT,
    /** Received duplicates of datagrams that carry a message or a fragment of one. */
    DUPLICATES,
    /** Datagrams that were dropped because they were malformed, or of another protocol or version. */
    FOREIGN_DATAGRAMS,
    /** Bytes that the device read directly from the application's buffers. */
    UNCOPIED_BYTES,
    /** Peers that were reported as lost. */
    PEERS_LOST,
    /** Unexpected messages that were dropped after {@link MessengerOptions#unexpectedTimeout}. */
    MESSAGES_EXPIRED,
    /** The times that this messenger has held a peer back for {@link MessengerOptions#peerTimeout}. */
    PEERS_HELD_BACK
}
