package org.jdapl.dat;

/**
 * What an {@link Event} reports. The types that are marked as asynchronous belong to no single operation, and arrive on
 * {@link InterfaceAdapter#asyncDispatcher}.
 */
public enum EventType {
    /** An operation has finished. {@link Event#status} tells whether it succeeded. */
    COMPLETION(false),
    /** A peer asks a service point for a connection. Accept or reject the {@link Event#request}. */
    CONNECTION_REQUEST(false),
    /** The endpoint is connected. This event is queued before any completion of the connection. */
    ESTABLISHED(false),
    /** The listening application rejected the connection request. */
    PEER_REJECTED(true),
    /**
     * The connection request did not reach an application: nothing listens on the qualifier, or the listener could not
     * take the request.
     */
    NON_PEER_REJECTED(true),
    /** This side accepted a connection request, but the peer had already abandoned the attempt or exited. */
    ACCEPT_COMPLETION_ERROR(true),
    /**
     * One side ended the connection or the attempt to connect. Some providers also report the death of the peer's
     * process with this event.
     */
    DISCONNECTED(true),
    /** The connection broke, because an operation failed or the peer was lost. */
    BROKEN(true),
    /** The listener did not answer within the timeout of the connect. */
    TIMED_OUT(true),
    /** The peer's adapter cannot be reached. */
    UNREACHABLE(true),
    /**
     * Asynchronous: a dispatcher had no room for a connection request or an asynchronous event, or the device's own
     * completion queue overflowed.
     */
    DISPATCHER_OVERFLOW(false),
    /**
     * Asynchronous: an endpoint failed for a reason other than its own operations, for example because its peer used a
     * wrong key. A datagram endpoint also reports a failed operation with this event.
     */
    ENDPOINT_BROKEN(false),
    /** Asynchronous: the device failed, or its port went down. */
    ADAPTER_CATASTROPHIC(false),
    /** Asynchronous: a shared receive queue has fewer receives available than its low watermark. */
    LOW_WATERMARK(false),
    /** The application posted this event with {@link EventDispatcher#postSoftwareEvent}. */
    SOFTWARE(false),
    /**
     * The listener accepted the connect of a datagram endpoint. The event has an address handle for the listener's
     * endpoint, and the private data of the accept.
     */
    LISTENER_RESOLVED(false),
    /**
     * An accept onto a datagram endpoint is complete. The event has an address handle for the endpoint that connected,
     * and the private data of its request.
     */
    REQUESTER_RESOLVED(false);

    private final boolean terminal;

    EventType(boolean terminal) {
        this.terminal = terminal;
    }

    /**
     * Tells whether this type ends a connection or an attempt to connect. A terminal event is the last connection event
     * of that connection or attempt, and {@link Event#reason} gives its cause.
     */
    public boolean isTerminal() {
        return terminal;
    }
}
