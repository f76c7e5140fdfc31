package org.jdapl.internal.common.cm.wire;

import java.util.Arrays;
import java.util.Optional;

/** The type of a message of C's scm, ucm and mcm providers. The names are C's, and follow the InfiniBand CM. */
public enum CmOp {
    /** Request: the active side asks for a connection. */
    REQ(1),
    /** Reply: the passive side has accepted. */
    REP(2),
    /** The listening application rejects the request. */
    REJ_USER(3),
    /** The sender's CM cannot continue with this connection, or does not know it. */
    REJ_CM(4),
    /** Ready to use: the active side has connected its queue pair. */
    RTU(5),
    /** Disconnect request: the sender has stopped its queue pair, and asks the peer to stop too. */
    DREQ(6),
    /** Disconnect reply: the receiver of a DREQ has stopped its queue pair. */
    DREP(7);

    private final short code;

    CmOp(int code) {
        this.code = (short) code;
    }

    public static Optional<CmOp> of(short code) {
        return Arrays.stream(values()).filter(op -> op.code == code).findFirst();
    }

    public short code() {
        return code;
    }

    public boolean carriesPrivateData() {
        return this == REQ || this == REP || this == REJ_USER;
    }
}
