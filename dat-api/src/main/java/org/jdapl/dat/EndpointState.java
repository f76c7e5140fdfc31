package org.jdapl.dat;

/** The connection state of an endpoint. The state changes when the event that reports the change is queued. */
public enum EndpointState {
    /**
     * The endpoint is new or reset. It can post receives, connect, or accept. An open datagram endpoint stays in this
     * state.
     */
    UNCONNECTED,
    /** A {@link ReservedServicePoint} holds the endpoint, and is waiting for a connection request. */
    RESERVED,
    /** A connection request has arrived at the endpoint's reserved service point, and has not been answered. */
    PASSIVE_CONNECTION_PENDING,
    /** A public service point created the endpoint for a connection request, which has not been answered. */
    TENTATIVE_CONNECTION_PENDING,
    /** The endpoint has started to connect, and is waiting for the outcome. */
    ACTIVE_CONNECTION_PENDING,
    /** The endpoint has accepted a connection request, and is waiting for the peer to confirm. */
    COMPLETION_PENDING,
    /** The endpoint is connected, and can post requests. */
    CONNECTED,
    /** The endpoint is disconnecting, and refuses new requests. */
    DISCONNECT_PENDING,
    /**
     * The connection, or the attempt to connect, has ended. Any operation that is posted completes at once as
     * {@link CompletionStatus#FLUSHED}.
     */
    DISCONNECTED
}
