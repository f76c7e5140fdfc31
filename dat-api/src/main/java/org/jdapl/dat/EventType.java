package org.jdapl.dat;

/** What an {@link Event} reports. */
public enum EventType {
    /** An operation has finished, successfully or not. */
    COMPLETION(false),
    /** A peer asks a service point for a connection. */
    CONNECTION_REQUEST(false),
    /** The endpoint is connected. This is queued before any completion of the connection. */
    ESTABLISHED(false),
    /** The listening application rejected the request. */
    PEER_REJECTED(true),
    /** Nothing listens on the qualifier, or the listener could not take the request. */
    NON_PEER_REJECTED(true),
    /** The request was accepted here, but the peer had given up or gone. */
    ACCEPT_COMPLETION_ERROR(true),
    /** One side ended the connection or the attempt. Some providers report a peer's death this way. */
    DISCONNECTED(true),
    /** An operation failed, or the peer was lost. */
    BROKEN(true),
    /** The listener did not answer within the timeout of the connect. */
    TIMED_OUT(true),
    /** The peer's adapter cannot be reached. */
    UNREACHABLE(true),
    /** Asynchronous: a dispatcher was too full for a connection request or an asynchronous event, or a device's completion queue overran. */
    DISPATCHER_OVERFLOW(false),
    /** Asynchronous: an endpoint failed outside its own operations, say when its peer used a wrong key. */
    ENDPOINT_BROKEN(false),
    /** Asynchronous: the device failed, or its port went down. */
    ADAPTER_CATASTROPHIC(false),
    /** Asynchronous: a shared receive queue has fallen below its low watermark. */
    LOW_WATERMARK(false),
    /** The application posted this event, with a cookie. */
    SOFTWARE(false),
    /** A connect of a datagram endpoint was accepted. The event has the address handle, and the data of the accept. */
    LISTENER_RESOLVED(false),
    /** An accept onto a datagram endpoint is complete. The event has the address handle, and the data of the request. */
    REQUESTER_RESOLVED(false);

    private final boolean terminal;

    EventType(boolean terminal) {
        this.terminal = terminal;
    }

    /** Tells whether this is the last connection event of a connection or an attempt. */
    public boolean isTerminal() {
        return terminal;
    }
}
