package org.jdapl.dat;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * A notification from an {@link EventDispatcher}, such as the completion of an operation or a change in a connection
 * (C's {@code DAT_EVENT}). Check {@link #type} first: an accessor that does not apply to that type throws
 * {@code INVALID_STATE}, unless its documentation says otherwise.
 *
 * <p>An event that a method returns is immutable. An event that is passed to an {@link EventHandler} is reused after
 * the handler returns, so call {@link #copy} to keep it.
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
     * Returns the number of bytes that a completed operation transferred, or 0 if the operation failed. The length of a
     * received datagram includes the {@link Endpoint#DATAGRAM_HEADER_BYTES}.
     */
    long length();

    /** Returns the value that came with a completed {@link Operation#RECEIVE_IMMEDIATE}. */
    int immediateData();

    /** Returns the key that a completed {@link Operation#RECEIVE_INVALIDATE} revoked. */
    int invalidatedKey();

    /**
     * Returns the address of the endpoint that sent a received datagram. To reply, pass the address to
     * {@link ProtectionZone#createAddressHandle}. This method allocates, so on a hot path use {@link #isFrom} to
     * recognize a known sender.
     */
    IaAddress sender();

    /** Tells whether a received datagram came from the endpoint that the given handle addresses, without allocating. */
    boolean isFrom(AddressHandle peer);

    /**
     * Returns the peer's address handle, for a {@link EventType#LISTENER_RESOLVED} or
     * {@link EventType#REQUESTER_RESOLVED} event. The application owns the handle, and should close it after use.
     */
    AddressHandle addressHandle();

    /** Returns the address of the peer's adapter, for a connection request or a connection event. */
    IaAddress remoteAddress();

    /**
     * Returns the connection qualifier that the endpoint connected to, for a connection event on the side that called
     * {@link Endpoint#connect}. For other events the result is empty.
     */
    OptionalLong remoteQualifier();

    /** Returns the queue that is low on receives, for a {@link EventType#LOW_WATERMARK} event. */
    SharedReceiveQueue sharedReceiveQueue();

    /**
     * Returns the dispatcher that was full, for a {@link EventType#DISPATCHER_OVERFLOW} event. The result is empty if
     * the overflow was in the device's own completion queue.
     */
    Optional<EventDispatcher> overflowedDispatcher();

    /** Returns the request to accept or reject, for a {@link EventType#CONNECTION_REQUEST} event. */
    ConnectionRequest request();

    /**
     * Returns a copy of the private data that the peer sent with its connect, accept or reject. For other events the
     * array is empty.
     */
    byte[] privateData();

    /**
     * Returns the cause of a terminal event, an asynchronous event or an unsuccessful completion, as text for people to
     * read. For other events the string is empty.
     */
    String reason();

    /** Returns an immutable event with the same contents. */
    Event copy();
}
