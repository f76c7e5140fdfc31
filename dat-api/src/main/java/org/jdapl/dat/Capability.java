package org.jdapl.dat;

/** An optional feature of an adapter. Test for a feature with {@link AdapterAttributes#supports}. */
public enum Capability {
    /** Endpoints can post RDMA reads. */
    RDMA_READ,
    /** An RDMA write can carry immediate data, a 32-bit value that the peer gets in an event. */
    IMMEDIATE_DATA,
    /**
     * The private data of a connect, accept or reject arrives with the size that was sent. Without this capability, the
     * data may be padded with zeros.
     */
    EXACT_PRIVATE_DATA,
    /**
     * A peer can connect with only a host name or an IP address. Without this capability, the peer needs the value of
     * {@link InterfaceAdapter#address}.
     */
    HOST_ADDRESSING,
    /**
     * A connection ends when the peer's process dies, even if the connection is idle. Without this capability, the
     * death is noticed only when the next transfer fails.
     */
    PEER_DEATH_DETECTION,
    /** Endpoints can post the atomic operations fetch-and-add and compare-and-swap. */
    ATOMICS,
    /** The adapter has {@linkplain ServiceType#DATAGRAM datagram} endpoints and address handles. */
    DATAGRAMS,
    /** A datagram endpoint can get an address handle for its peer by calling connect or accept. */
    DATAGRAM_CONNECT,
    /** Several endpoints can use one {@link SharedReceiveQueue}. */
    SHARED_RECEIVE_QUEUES,
    /** The adapter has {@linkplain MemoryWindow memory windows}, and endpoints can post sends with invalidate. */
    MEMORY_WINDOWS,
    /**
     * Memory from {@link ProtectionZone#register} and {@code ProtectionZone.map} can have remote privileges and
     * windows. Without this capability, only memory from {@link ProtectionZone#allocate} can have them.
     */
    REMOTE_ACCESS_TO_ANY_MEMORY,
    /** Peers can be on other hosts. */
    OTHER_HOSTS,
    /**
     * The device can use memory that is not pinned (locked in RAM), by asking the kernel for each page when it needs
     * the page. The setting {@code JDAPL_REG_METHODS} decides whether jdapl uses this feature.
     */
    ON_DEMAND_PAGING,
    /** With on-demand paging, a single registration can cover all memory of the process. */
    IMPLICIT_ON_DEMAND_PAGING,
    /** Device memory, such as a GPU's, can be registered by its Linux dma-buf file descriptor. */
    DMA_BUF,
    /** Device memory can be registered by its address, through a peer-memory driver such as {@code nvidia-peermem}. */
    PEER_MEMORY,
    /**
     * If the peer has no receive posted, a send waits until the peer posts a receive. Without this capability, as on
     * iWARP, such a send ends the connection.
     */
    SEND_WAITS_FOR_RECEIVE,
    /**
     * The local region that an RDMA read fills needs only {@link Privilege#LOCAL_WRITE}. Without this capability, as on
     * iWARP, that region also needs {@link Privilege#REMOTE_WRITE}, and the peer learns the region's key.
     */
    READ_WITHOUT_REMOTE_WRITE,
    /**
     * A send or an RDMA write completes only after the peer's adapter has accepted the data, and fails if that adapter
     * refuses the data. Without this capability, as on iWARP, the operation completes as soon as its local memory may
     * be reused. A refusal then ends the connection, but does not show in the operation's completion.
     */
    ACKNOWLEDGED_COMPLETIONS
}
