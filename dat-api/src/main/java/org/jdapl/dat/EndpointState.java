package org.jdapl.dat;

/** Where an endpoint is in its life. It changes when the event that reports the change is queued. */
public enum EndpointState {
    /** New: it can post receives, connect, or be given to an accept. */
    UNCONNECTED,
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
