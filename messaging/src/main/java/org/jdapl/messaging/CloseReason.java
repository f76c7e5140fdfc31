package org.jdapl.messaging;

import java.util.Arrays;
import java.util.Comparator;
import org.jdapl.messaging.MessagingException.Reason;

/** Why a session ends, as a CLOSE packet tells the peer. */
enum CloseReason {
    CLOSED(1, 0, Reason.PEER_LEFT, "has closed"),
    REMOVED(2, 0, Reason.PEER_LEFT, "has removed this messenger from its peer table"),
    /** The sender has no such session, so its CLOSE packet carries no ACK. */
    UNKNOWN_SESSION(3, 0, Reason.PEER_RESTARTED, "has restarted, or considers this messenger lost"),
    GAVE_UP(
            4,
            0,
            Reason.PEER_GAVE_UP,
            "has not restarted, but considers this messenger lost; this process may have been paused or unreachable"),
    REPLACED(4, 1, Reason.PEER_GAVE_UP, "has replaced this messenger with another of the same name"),
    NAME_TAKEN(5, 0, Reason.REFUSED, "has the same name as this messenger; give each messenger a unique name"),
    TABLE_FULL(6, 0, Reason.REFUSED, "has rejected this messenger, because its peer table is full (maxPeers)"),
    BROKEN(7, 0, Reason.BROKEN, "has ended the session after a protocol error or an unreadable buffer");

    final int code;

    /** Tells the reasons with one code apart. The first release ignores it. */
    final int detail;

    final Reason reason;
    final String text;

    CloseReason(int code, int detail, Reason reason, String text) {
        this.code = code;
        this.detail = detail;
        this.reason = reason;
        this.text = text;
    }

    /** Ignores an unknown detail, and treats an unknown code as {@link #CLOSED}, because a later release may add both. */
    static CloseReason of(int code, int detail) {
        return Arrays.stream(values())
                .filter(known -> known.code == code && (known.detail == detail || known.detail == 0))
                .max(Comparator.comparingInt(known -> known.detail))
                .orElse(CLOSED);
    }

    /** Tells whether the peer does not want this messenger, which should then not come back unasked. */
    boolean isDismissal() {
        return this == REMOVED || this == REPLACED || this == NAME_TAKEN;
    }

    /** Tells whether the peer has probably died, so that no reply is awaited. */
    boolean expectsNoReply() {
        return this == GAVE_UP || this == REPLACED;
    }
}
