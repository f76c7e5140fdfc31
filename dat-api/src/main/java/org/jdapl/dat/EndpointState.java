package org.jdapl.dat;

/** The connection state of an endpoint. The state changes when the event that reports the change is queued. */
public enum EndpointState {
    /**
     * The endpoint is new or reset. It can post receives, connect, or accept. An open datagram endpoint stays in this
     * state.
     */
    UNCONNECTED,
    /** A reserved service point is waiting for a request for the endpoint. */
    RESERVED,
    /** A request has arrived at the endpoint's reserved service point, and awaits an answer. */
    PASSIVE_CONNECTION_PENDING,
    /** A public service point created the endpoint for a request, which awaits an answer. */
    TENTATIVE_CONNECTION_PENDING,
    /** The endpoint has asked for a connection. */
    ACTIVE_CONNECTION_PENDING,
    /** The endpoint has accepted a request, and waits for the peer to confirm. */
    COMPLETION_PENDING,
    /** The endpoint is connected, and can post requests. */
    CONNECTED,
    /** The endpoint is disconnecting, and refuses new requests. */
    DISCONNECT_PENDING,
    /** The connection, or the attempt, has ended. Whatever is posted is flushed at once. */
    DISCONNECTED
}
