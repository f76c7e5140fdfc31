package org.jdapl.dat;

/**
 * How an operation ended (the completion status of a data transfer operation, DTO, in C). For a status other than
 * {@link #SUCCESS}, {@link Event#reason} describes the cause.
 */
public enum CompletionStatus {
    /** The operation succeeded. */
    SUCCESS,
    /**
     * The connection ended before the operation completed. The operation may still have been carried out, in part or in
     * full.
     */
    FLUSHED,
    /** The incoming message was longer than the memory of the receive. */
    LOCAL_LENGTH,
    /** The device refused the operation on this endpoint. */
    LOCAL_ENDPOINT,
    /** The operation's local memory region was closed, or could not be accessed. */
    LOCAL_PROTECTION,
    /** The peer's response was invalid. */
    BAD_RESPONSE,
    /**
     * The peer's adapter refused access to its memory, because the key, the range, the privilege or the zone was wrong.
     * No byte was read or written.
     */
    REMOTE_ACCESS,
    /** The peer could not carry out the operation, for example because its receive was too short. */
    REMOTE_RESPONDER,
    /** The peer did not answer. */
    TRANSPORT,
    /** The peer posted no receive for the message before the retries ran out. By default, retries are unlimited. */
    RECEIVER_NOT_READY,
    /**
     * A bind or unbind failed, because the window or its region was closed first, or because the device refused the
     * operation.
     */
    BIND_FAILED
}
