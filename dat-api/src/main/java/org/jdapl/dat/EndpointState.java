package org.jdapl.dat;

/** Where an endpoint is in its life. It changes when the event that reports the change is queued. */
public enum EndpointState {
    /** New or reset: it can post receives, connect, or be given to an accept. An open datagram endpoint stays so. */
    UNCONNECTED,
    /** A reserved service point waits for a request for it. */
    RESERVED,
    /** The request to its reserved service point has come, and awaits an answer. */
    PASSIVE_CONNECTION_PENDING,
    /** A public service point made it for a request, which awaits an answer. */
    TENTATIVE_CONNECTION_PENDING,
    /** It has asked for a connection. */
    ACTIVE_CONNECTION_PENDING,
    /** It has accepted a request, and waits for the peer to confirm. */
    COMPLETION_PENDING,
    /** It can post requests. */
    CONNECTED,
    /** It is disconnecting, and refuses new requests. */
    DISCONNECT_PENDING,
    /** The connection, or the attempt, has ended. Whatever is posted is flushed at once. */
    DISCONNECTED
}
