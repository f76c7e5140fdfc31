package org.jdapl.dat;

/** The kind of failure that a {@link DatException} reports (the type part of C's {@code DAT_RETURN}). */
public enum ReturnType {
    /** The object was closed while the call was waiting on it, or an event other than the expected one arrived. */
    ABORT,
    /** Something already listens on the connection qualifier. */
    CONN_QUAL_IN_USE,
    /** A queue is full, or memory, file descriptors or another resource ran out. */
    INSUFFICIENT_RESOURCES,
    /** The device or the operating system failed in a way that the caller could not have avoided. */
    INTERNAL_ERROR,
    /** The object is closed, belongs to another adapter, or is the wrong kind of endpoint. */
    INVALID_HANDLE,
    /** An argument is out of range or malformed. */
    INVALID_PARAMETER,
    /** The object's state does not allow the call. */
    INVALID_STATE,
    /** A transfer is longer than its remote region or the device allows. */
    LENGTH_ERROR,
    /** The provider or the device cannot do this. */
    MODEL_NOT_SUPPORTED,
    /** No {@code dat.conf} entry has the given name, or the entry's library, device or port was not found. */
    PROVIDER_NOT_FOUND,
    /** A memory region lacks a privilege that the call needs. */
    PRIVILEGES_VIOLATION,
    /** A memory region belongs to another protection zone. */
    PROTECTION_VIOLATION,
    /** An address is malformed, or of a kind that this provider cannot reach. */
    INVALID_ADDRESS,
    /** A dispatcher has no room for a software event, or for a connection request that is handed off. */
    QUEUE_FULL,
    /** No connection qualifier is free to listen on. */
    CONN_QUAL_UNAVAILABLE,
    /** An event that was expected did not come in time. */
    TIMEOUT_EXPIRED
}
