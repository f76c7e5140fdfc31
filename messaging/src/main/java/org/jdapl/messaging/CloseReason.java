package org.jdapl.messaging;

import java.util.Arrays;
import org.jdapl.messaging.MessagingException.Reason;

/** Why a link ends, as a goodbye tells the peer. */
enum CloseReason {
    CLOSED(1, Reason.PEER_LEFT, "has closed"),
    REMOVED(2, Reason.PEER_LEFT, "has removed this messenger from its table"),
    /** Its goodbye acknowledges nothing. */
    UNKNOWN_LINK(3, Reason.PEER_RESTARTED, "has restarted, or has given up on this messenger"),
    GAVE_UP(
            4,
            Reason.PEER_RESTARTED,
            "has given up on this messenger, or has taken another of the same name for its restart"),
    NAME_TAKEN(5, Reason.REFUSED, "has the same name as this messenger"),
    TABLE_FULL(6, Reason.REFUSED, "has as many peers as its maxPeers allows"),
    BROKEN(7, Reason.BROKEN, "has found a fault in the exchange");

    final int code;
    final Reason reason;
    final String text;

    CloseReason(int code, Reason reason, String text) {
        this.code = code;
        this.reason = reason;
        this.text = text;
    }

    /** A later release may have more. */
    static CloseReason of(int code) {
        return Arrays.stream(values())
                .filter(farewell -> farewell.code == code)
                .findFirst()
                .orElse(CLOSED);
    }
}
