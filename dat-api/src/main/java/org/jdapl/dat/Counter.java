package org.jdapl.dat;

/**
 * A statistic that adapters, endpoints, dispatchers or registration caches keep. Read the values from the object's
 * {@link Counters}. An operation is counted when it has finished, even if its event is suppressed.
 */
public enum Counter {
    /** Sends that succeeded, including datagrams. */
    SENDS,
    /** The bytes of the sends that succeeded. */
    SEND_BYTES,
    /** Receives that succeeded, including receives that an RDMA write with immediate data consumed. */
    RECEIVES,
    /** The sum of {@link Event#length} over the receives that succeeded. */
    RECEIVE_BYTES,
    /** RDMA writes that succeeded, with or without immediate data. */
    RDMA_WRITES,
    /** The bytes of the RDMA writes that succeeded. */
    RDMA_WRITE_BYTES,
    /** RDMA reads that succeeded. */
    RDMA_READS,
    /** The bytes of the RDMA reads that succeeded. */
    RDMA_READ_BYTES,
    /** Atomic operations that succeeded. */
    ATOMICS,
    /** Binds and unbinds of windows that succeeded. */
    BINDS,
    /** Operations that ended with an error other than {@link CompletionStatus#FLUSHED}. */
    FAILED_OPERATIONS,
    /** Operations that ended with {@link CompletionStatus#FLUSHED}. */
    FLUSHED_OPERATIONS,
    /**
     * Connections that were established, and addresses that the connect or accept of a datagram endpoint resolved.
     * Dispatchers do not count these.
     */
    CONNECTIONS,
    /** Connects and accepts that were rejected, timed out or failed. Dispatchers do not count these. */
    FAILED_ATTEMPTS,
    /** Connections that ended with {@link EventType#BROKEN}. Dispatchers do not count these. */
    BROKEN_CONNECTIONS,
    /** Events that were queued. Endpoints do not count these. */
    EVENTS,
    /** Times that a thread waiting on a dispatcher went to sleep. Endpoints do not count these. */
    SLEEPS,
    /** Connection requests and asynchronous events that found their dispatcher full. Endpoints do not count these. */
    OVERFLOWS,
    /**
     * Handshake messages that the connection manager retransmitted. Only adapters count these, and only with ucm and
     * mcm, the connection managers that use datagrams.
     */
    HANDSHAKE_RETRIES,
    /** Duplicate handshake messages that the connection manager (ucm or mcm) received. Only adapters count these. */
    HANDSHAKE_DUPLICATES,
    /**
     * Memory regions that were created. Only adapters and registration caches keep the counters from this one to
     * {@link #CACHE_EVICTIONS}.
     */
    REGISTRATIONS,
    /** Memory regions that were closed. */
    DEREGISTRATIONS,
    /**
     * The current total size of the open regions that do not use on-demand paging. An RDMA card keeps that memory
     * pinned (locked in RAM). Unlike the other counters, this value can decrease.
     */
    PINNED_BYTES,
    /** Acquisitions from a registration cache that reused a cached registration. */
    CACHE_HITS,
    /** Acquisitions from a registration cache that needed a new registration. */
    CACHE_MISSES,
    /** Cached registrations that were replaced by an overlapping registration. */
    CACHE_MERGES,
    /** Cached registrations that were dropped to make room, or by {@link RegistrationCache#clear}. */
    CACHE_EVICTIONS,
    /**
     * Datagrams that were dropped, counted on the endpoint that detected the drop. The receiver counts a datagram for
     * which it had no receive posted, or a receive that was too short. The sender counts a datagram whose receiver was
     * gone or had no room for too long. An RDMA card does not report all its drops. Registration caches do not count
     * these.
     */
    DROPPED_DATAGRAMS
}
