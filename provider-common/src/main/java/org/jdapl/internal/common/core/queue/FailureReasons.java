package org.jdapl.internal.common.core.queue;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;

/** Says what the status of a failed operation means, for a device that knows no more than the status. */
final class FailureReasons {
    private FailureReasons() {}

    /** @param length the bytes of the operation's local memory */
    static String of(CompletionStatus status, Operation operation, long length) {
        return switch (status) {
            case SUCCESS -> "";
            case FLUSHED -> "the device flushed the operation, because the endpoint had stopped";
            case LOCAL_LENGTH ->
                operation == Operation.RECEIVE
                        ? "the message was longer than the receive's " + length + " bytes"
                        : "the device refused the length of " + length + " bytes";
            case LOCAL_ENDPOINT -> "the device refused the operation on this endpoint";
            case LOCAL_PROTECTION -> "the operation's local memory was closed, or could not be accessed";
            case BAD_RESPONSE -> "the peer's response was invalid";
            case REMOTE_ACCESS -> "the peer denied the access to " + length + " bytes of its memory";
            case REMOTE_RESPONDER -> "the peer could not carry out the operation of " + length + " bytes";
            case TRANSPORT -> "the peer did not answer";
            case RECEIVER_NOT_READY -> "the peer posted no receive before the retries ran out";
            case BIND_FAILED -> "the window or its region was closed first, or the device refused the operation";
        };
    }
}
