package org.jdapl.internal.common.cm.wire;

import java.util.Arrays;
import java.util.Optional;

/** What a message of C's scm, ucm and mcm providers says, by C's names. */
public enum CmOp {
    /** The active side asks for a connection. */
    REQ(1),
    /** The passive side has accepted. */
    REP(2),
    /** The listening application says no. */
    REJ_USER(3),
    /** The sender cannot go on with this connection, or knows nothing of it. */
    REJ_CM(4),
    /** The active side is ready. */
    RTU(5),
    /** The sender has stopped its queue pair and asks the other to. */
    DREQ(6),
    /** The other has stopped too. */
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
