package org.jdapl.channel;

/** What a peer may do with exposed memory. */
public enum Access {
    /** The peer may read it. */
    READ,
    /** The peer may read it and write it. */
    READ_WRITE
}
