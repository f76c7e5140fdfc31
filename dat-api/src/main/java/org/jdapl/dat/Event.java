package org.jdapl.dat;

/**
 * Something that happened (C's {@code DAT_EVENT}). Its {@link #type} says which accessors apply; the others throw
 * {@code INVALID_STATE}. An event that a method returns is immutable. One that a handler gets is a reused view.
 */
public interface Event {
    /** Returns what happened. */
    EventType type();

    /** Returns the endpoint of a completion, a connection event or {@link EventType#ENDPOINT_BROKEN}. */
    Endpoint endpoint();

    /** Returns the cookie that a completed operation was posted with. */
    long cookie();

    /** Returns which operation completed. */
    Operation operation();

    /** Returns how an operation ended. */
    CompletionStatus status();

    /** Returns the bytes that a completed operation moved, or 0 if it failed. */
    long length();

    /** Returns the value that came with a completed {@link Operation#RECEIVE_IMMEDIATE}. */
    int immediateData();

    /** Returns the request of a {@link EventType#CONNECTION_REQUEST}. */
    ConnectionRequest request();

    /** Returns a copy of what the peer sent with its request, accept or reject. For other events it is empty. */
    byte[] privateData();

    /** Returns the cause of a terminal or asynchronous event, in words for people. For other events it is empty. */
    String reason();

    /** Returns an immutable event with the same contents. */
    Event copy();
}
