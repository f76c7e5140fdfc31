package org.jdapl.messaging;

/** Something that a messenger counts. */
public enum MessengerCounter {
    /** Sends that succeeded. */
    MESSAGES_SENT,
    /** Messages that arrived whole, whether or not a receive has taken them. */
    MESSAGES_RECEIVED,
    /** Announced messages that were refused for their length. */
    MESSAGES_REFUSED,
    /** The bytes now charged against {@link MessengerOptions#maxUnexpectedBytes}. This one can fall. */
    UNEXPECTED_BYTES,
    /** Datagrams of every kind that were sent. */
    DATAGRAMS_SENT,
    /** Datagrams with a message or a part of one that were sent again. */
    DATAGRAMS_RESENT,
    /** Such datagrams that came again. */
    DUPLICATES,
    /** Datagrams that were dropped as not ours: of another protocol or version, or malformed. */
    FOREIGN_DATAGRAMS,
    /** Bytes that the device took straight from the application's buffers. */
    UNCOPIED_BYTES,
    /** Peers that were reported as lost. */
    PEERS_LOST
}
