package org.jdapl.dat;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * Something that happened (C's {@code DAT_EVENT}). Its {@link #type} says which accessors apply; the others throw
 * {@code INVALID_STATE}. An event that a method returns is immutable. An event that a handler gets is a reused view.
 */
public interface Event {
    /** Returns what happened. */
    EventType type();

    /** Returns the endpoint of a completion, a connection event or {@link EventType#ENDPOINT_BROKEN}. */
    Endpoint endpoint();

    /** Returns the cookie that a completed operation, or a software event, was posted with. */
    long cookie();

    /** Returns which operation completed. */
    Operation operation();

    /** Returns how an operation ended. */
    CompletionStatus status();

    /**
     * Returns the bytes that a completed operation moved, or 0 if it failed. The length of a received datagram includes
     * its header.
     */
    long length();

    /** Returns the value that came with a completed {@link Operation#RECEIVE_IMMEDIATE}. */
    int immediateData();

    /** Returns the key that a completed {@link Operation#RECEIVE_INVALIDATE} revoked. */
    int invalidatedKey();

    /**
     * Returns the address of the endpoint that sent a received datagram, from which
     * {@link ProtectionZone#createAddressHandle} creates a handle for the reply. This method allocates; {@link #isFrom}
     * does not.
     */
    IaAddress sender();

    /** Tells whether a received datagram came from the endpoint that a handle leads to. */
    boolean isFrom(AddressHandle peer);

    /** Returns the handle of a {@link EventType#LISTENER_RESOLVED} or {@link EventType#REQUESTER_RESOLVED}, for the application to close. */
    AddressHandle addressHandle();

    /** Returns the address of the peer's adapter, for a connection request or a connection event. */
    IaAddress remoteAddress();

    /** Returns the qualifier that was connected to, for a connection event of the side that connected. For other events it is empty. */
    OptionalLong remoteQualifier();

    /** Returns the queue of a {@link EventType#LOW_WATERMARK}. */
    SharedReceiveQueue sharedReceiveQueue();

    /**
     * Returns the dispatcher of a {@link EventType#DISPATCHER_OVERFLOW}, or empty if the device's completion queue
     * overran.
     */
    Optional<EventDispatcher> overflowedDispatcher();

    /** Returns the request of a {@link EventType#CONNECTION_REQUEST}. */
    ConnectionRequest request();

    /** Returns a copy of what the peer sent with its request, accept or reject. For other events it is empty. */
    byte[] privateData();

    /**
     * Returns the cause of a terminal event, an asynchronous event or a completion that did not succeed, as readable
     * text. For other events it is empty.
     */
    String reason();

    /** Returns an immutable event with the same contents. */
    Event copy();
}
