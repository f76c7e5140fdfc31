package org.jdapl.internal.openib.ffi;

import org.jdapl.dat.CompletionStatus;

/** The values of {@code enum ibv_wc_status}, in C's order and without the prefix, with DAT's status for each. */
public enum WcStatus {
    SUCCESS(CompletionStatus.SUCCESS, "the operation succeeded"),
    LOC_LEN_ERR(CompletionStatus.LOCAL_LENGTH, "the device refused the operation's length"),
    LOC_QP_OP_ERR(CompletionStatus.LOCAL_ENDPOINT, "the device could not carry out the operation"),
    LOC_EEC_OP_ERR(CompletionStatus.TRANSPORT, "the device could not carry out the operation"),
    LOC_PROT_ERR(CompletionStatus.LOCAL_PROTECTION, "the device could not access the local memory"),
    WR_FLUSH_ERR(CompletionStatus.FLUSHED, "the queue pair is in the error state"),
    MW_BIND_ERR(CompletionStatus.TRANSPORT, "the device refused to bind or unbind the window"),
    BAD_RESP_ERR(CompletionStatus.BAD_RESPONSE, "the peer's device sent an unexpected response"),
    LOC_ACCESS_ERR(CompletionStatus.LOCAL_PROTECTION, "the device denied the peer's RDMA write with immediate data"),
    REM_INV_REQ_ERR(CompletionStatus.REMOTE_RESPONDER, "the request was refused as invalid"),
    REM_ACCESS_ERR(
            CompletionStatus.REMOTE_ACCESS,
            "the peer denied the access: the remote key is not valid,"
                    + " or does not allow this operation on this range"),
    REM_OP_ERR(CompletionStatus.REMOTE_RESPONDER, "the peer's device could not carry out the request"),
    RETRY_EXC_ERR(
            CompletionStatus.TRANSPORT,
            "the peer's queue pair did not answer, within the time that DAPL_ACK_TIMER and DAPL_ACK_RETRY allow"),
    RNR_RETRY_EXC_ERR(
            CompletionStatus.RECEIVER_NOT_READY,
            "the peer posted no receive, within the time that DAPL_RNR_TIMER and DAPL_RNR_RETRY allow"),
    LOC_RDD_VIOL_ERR(CompletionStatus.LOCAL_PROTECTION, "the device could not carry out the operation"),
    REM_INV_RD_REQ_ERR(CompletionStatus.REMOTE_RESPONDER, "the request was refused as invalid"),
    REM_ABORT_ERR(CompletionStatus.REMOTE_RESPONDER, "the peer aborted the operation"),
    INV_EECN_ERR(CompletionStatus.TRANSPORT, "the device could not carry out the operation"),
    INV_EEC_STATE_ERR(CompletionStatus.TRANSPORT, "the device could not carry out the operation"),
    FATAL_ERR(CompletionStatus.TRANSPORT, "the device had a fatal error"),
    RESP_TIMEOUT_ERR(CompletionStatus.TRANSPORT, "the response did not come in time"),
    GENERAL_ERR(CompletionStatus.TRANSPORT, "the device reported a general error");

    private static final WcStatus[] VALUES = values();

    private final CompletionStatus translation;
    private final String meaning;

    WcStatus(CompletionStatus translation, String meaning) {
        this.translation = translation;
        this.meaning = meaning;
    }

    /** Returns the status of a number. A number that only a later release of the library knows is a general error. */
    public static WcStatus of(int status) {
        return isKnown(status) ? VALUES[status] : GENERAL_ERR;
    }

    /** Returns what the device itself reported, in parentheses, to follow the cause in a message. */
    public static String quote(int status, int vendorError) {
        return " (" + (isKnown(status) ? "IBV_WC_" + of(status) : "ibv_wc_status " + status)
                + (vendorError == 0 ? "" : ", vendor error 0x" + Integer.toHexString(vendorError)) + ")";
    }

    public CompletionStatus translation() {
        return translation;
    }

    public String meaning() {
        return meaning;
    }

    private static boolean isKnown(int status) {
        return status >= 0 && status < VALUES.length;
    }
}
