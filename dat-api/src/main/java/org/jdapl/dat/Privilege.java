package org.jdapl.dat;

/** What may be done to a memory region. Every region can be the source of a send or an RDMA write. */
public enum Privilege {
    /** Receives and RDMA reads may write into the region. On iWARP, a read also needs {@link #REMOTE_WRITE}. */
    LOCAL_WRITE,
    /** Peers may read the region. */
    REMOTE_READ,
    /** Peers may write the region. */
    REMOTE_WRITE,
    /** Peers may use atomic operations on the region. This counts as a write privilege. */
    REMOTE_ATOMIC
}
