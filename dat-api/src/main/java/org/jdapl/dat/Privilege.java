package org.jdapl.dat;

/** What may be done to a memory region. It can always be the source of a send or an RDMA write. */
public enum Privilege {
    /** Receives and RDMA reads may land in it. */
    LOCAL_WRITE,
    /** Peers may read it. */
    REMOTE_READ,
    /** Peers may write it. */
    REMOTE_WRITE,
    /** Peers may use atomic operations on it. It counts as a write privilege. */
    REMOTE_ATOMIC
}
