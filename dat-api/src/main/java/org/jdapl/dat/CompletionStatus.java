package org.jdapl.dat;

/** How an operation ended (C's DTO completion status). */
public enum CompletionStatus {
    /** The operation succeeded. */
    SUCCESS,
    /** The connection ended first. The operation may have been carried out in part or in full. */
    FLUSHED,
    /** The message was longer than the receive. */
    LOCAL_LENGTH,
    /** The device refused the operation on this endpoint. */
    LOCAL_ENDPOINT,
    /** The operation's local memory was closed, or could not be accessed. */
    LOCAL_PROTECTION,
    /** The peer's response was invalid. */
    BAD_RESPONSE,
    /** The remote key, range, privilege or zone was wrong. No byte was touched. */
    REMOTE_ACCESS,
    /** The peer could not carry out the operation, for example because its receive was too short. */
    REMOTE_RESPONDER,
    /** The peer did not answer. */
    TRANSPORT,
    /** The peer posted no receive, and the retries, which by default are endless, ran out. */
    RECEIVER_NOT_READY,
    /** The window or its region was closed before the bind or unbind was carried out, or the device refused it. */
    BIND_FAILED
}
