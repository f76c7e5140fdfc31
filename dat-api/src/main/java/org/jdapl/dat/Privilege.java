package org.jdapl.dat;

/** An access right of a memory region. A region needs no privilege to be the source of a send or an RDMA write. */
public enum Privilege {
    /**
     * Receives, RDMA reads and atomic operations may store their results in the region. On iWARP, the region that an
     * RDMA read fills also needs {@link #REMOTE_WRITE}.
     */
    LOCAL_WRITE,
    /** Peers may read the region with RDMA reads. */
    REMOTE_READ,
    /** Peers may write to the region with RDMA writes. */
    REMOTE_WRITE,
    /**
     * Peers may use atomic operations on the region. This counts as a write privilege, so read-only memory cannot have
     * it.
     */
    REMOTE_ATOMIC
}
