package org.jdapl.dat;

/**
 * Something that adapters, endpoints, dispatchers or registration caches count. Operations count when they have
 * finished, even if their events are suppressed.
 */
public enum Counter {
    /** Sends that succeeded, including datagrams. */
    SENDS,
    /** The bytes of those sends. */
    SEND_BYTES,
    /** Receives that succeeded, including receives that immediate data consumed. */
    RECEIVES,
    /** The lengths in the events of those receives. */
    RECEIVE_BYTES,
    /** RDMA writes that succeeded, with or without immediate data. */
    RDMA_WRITES,
    /** The bytes of those writes. */
    RDMA_WRITE_BYTES,
    /** RDMA reads that succeeded. */
    RDMA_READS,
    /** The bytes of those reads. */
    RDMA_READ_BYTES,
    /** Atomic operations that succeeded. */
    ATOMICS,
    /** Binds and unbinds of windows that succeeded. */
    BINDS,
    /** Operations that ended with an error other than a flush. */
    FAILED_OPERATIONS,
    /** Operations that were flushed. */
    FLUSHED_OPERATIONS,
    /** Connections that were established, and addresses that a connect or accept resolved. Not on a dispatcher. */
    CONNECTIONS,
    /** Connects and accepts that were rejected, timed out or failed. Not on a dispatcher. */
    FAILED_ATTEMPTS,
    /** Connections that ended as broken. Not on a dispatcher. */
    BROKEN_CONNECTIONS,
    /** Events that were queued. Not on an endpoint. */
    EVENTS,
    /** Times that a thread waiting on a dispatcher went to sleep. Not on an endpoint. */
    SLEEPS,
    /** Connection requests and asynchronous events that did not fit a dispatcher. Not on an endpoint. */
    OVERFLOWS,
    /** Messages that a datagram connection manager (ucm or mcm) retransmitted. Only on an adapter. */
    HANDSHAKE_RETRIES,
    /** Duplicate messages that a datagram connection manager (ucm or mcm) received. Only on an adapter. */
    HANDSHAKE_DUPLICATES,
    /**
     * Regions that were created. This counter and the following ones are only on an adapter and on a registration
     * cache.
     */
    REGISTRATIONS,
    /** Regions that were closed. */
    DEREGISTRATIONS,
    /**
     * The bytes now in open regions that are not paged on demand. A card keeps those bytes in RAM. This value can
     * decrease.
     */
    PINNED_BYTES,
    /** Acquisitions that a cached registration served. */
    CACHE_HITS,
    /** Acquisitions that needed a registration. */
    CACHE_MISSES,
    /** Cached registrations that were replaced by an overlapping registration. */
    CACHE_MERGES,
    /** Cached registrations that were dropped to make room, or by {@link RegistrationCache#clear}. */
    CACHE_EVICTIONS,
    /**
     * Datagrams that were dropped, on the endpoint that could tell: one that had no receive posted or only too short a
     * one, or one whose receiver was gone or stayed full. An RDMA card does not report all its drops. Not on a
     * registration cache.
     */
    DROPPED_DATAGRAMS
}
