package org.jdapl.channel;

/** What a peer may do with {@linkplain Exposed exposed memory}. */
public enum Access {
    /** The peer may only read the memory. */
    READ,
    /** The peer may read and write the memory. */
    READ_WRITE
}
