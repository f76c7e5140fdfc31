package org.jdapl.messaging;

import java.util.Arrays;
import org.jdapl.messaging.MessagingException.Reason;

/** Why a session ends, as a CLOSE packet tells the peer. */
enum CloseReason {
    CLOSED(1, Reason.PEER_LEFT, "has closed"),
    REMOVED(2, Reason.PEER_LEFT, "has removed this messenger from its table"),
    /** The sender has no such session, so its CLOSE packet carries no ACK. */
    UNKNOWN_SESSION(3, Reason.PEER_RESTARTED, "has restarted, or has given up on this messenger"),
    GAVE_UP(
            4,
            Reason.PEER_RESTARTED,
            "has given up on this messenger, or has replaced it with another messenger of the same name"),
    NAME_TAKEN(5, Reason.REFUSED, "has the same name as this messenger"),
    TABLE_FULL(6, Reason.REFUSED, "has as many peers as its maxPeers allows"),
    BROKEN(7, Reason.BROKEN, "has ended the session after a protocol error or an unreadable buffer");

    final int code;
    final Reason reason;
    final String text;

    CloseReason(int code, Reason reason, String text) {
        this.code = code;
        this.reason = reason;
        this.text = text;
    }

    /** Treats an unknown code as {@link #CLOSED}, because a later release may add codes. */
    static CloseReason of(int code) {
        return Arrays.stream(values())
                .filter(closeReason -> closeReason.code == code)
                .findFirst()
                .orElse(CLOSED);
    }
}
