package org.jdapl.dat;

/** Something that not every adapter can do. */
public enum Capability {
    /** RDMA reads. */
    RDMA_READ,
    /** RDMA writes with immediate data. */
    IMMEDIATE_DATA,
    /** Peers see private data at the size that was sent. Without this capability, the data may be padded with zeros. */
    EXACT_PRIVATE_DATA,
    /**
     * A host name or IP address is enough to connect. Without this capability, give peers
     * {@link InterfaceAdapter#address}.
     */
    HOST_ADDRESSING,
    /** An idle connection ends when the peer's process dies. Without this capability, the next transfer fails. */
    PEER_DEATH_DETECTION,
    /** Fetch-and-add and compare-and-swap. */
    ATOMICS,
    /** Datagram endpoints and address handles. */
    DATAGRAMS,
    /** A datagram endpoint can learn its peer's address by connect and accept. */
    DATAGRAM_CONNECT,
    /** Shared receive queues. */
    SHARED_RECEIVE_QUEUES,
    /** Memory windows, and sends with invalidate. */
    MEMORY_WINDOWS,
    /** Memory from {@link ProtectionZone#register} and {@code map} can have remote privileges and windows, as allocated memory can. */
    REMOTE_ACCESS_TO_ANY_MEMORY,
    /** Peers can be on other hosts. */
    OTHER_HOSTS,
    /** The device can use memory that is not pinned. The setting {@code JDAPL_REG_METHODS} decides whether it does. */
    ON_DEMAND_PAGING,
    /** On-demand paging works with one registration for the whole process. */
    IMPLICIT_ON_DEMAND_PAGING,
    /** Device memory, such as a GPU's, can be registered by its dma-buf descriptor. */
    DMA_BUF,
    /** Device memory can be registered by its address, through a peer-memory driver such as {@code nvidia-peermem}. */
    PEER_MEMORY,
    /**
     * A send that finds no receive waits until the peer posts one. Without this capability, as on iWARP, such a send ends
     * the connection.
     */
    SEND_WAITS_FOR_RECEIVE,
    /**
     * The target of an RDMA read needs only {@link Privilege#LOCAL_WRITE}. Without this capability, as on iWARP, it also
     * needs {@link Privilege#REMOTE_WRITE}, and the peer learns its key.
     */
    READ_WITHOUT_REMOTE_WRITE,
    /**
     * A send or an RDMA write completes only when the peer's adapter has taken it, and fails if that adapter refuses it.
     * Without this capability, as on iWARP, it completes once its memory may be reused, and a refusal only ends the
     * connection.
     */
    ACKNOWLEDGED_COMPLETIONS
}
