package org.jdapl.internal.openib.ffi;

import java.nio.ByteBuffer;

/** An {@code ibv_qp_init_attr}, which says what kind of QP to create. */
public final class QpInitAttributes {
    private final ByteBuffer struct = VerbsLibrary.struct(VerbsAbi.QpInitAttr.SIZE);

    /** Takes one of the {@code IBV_QPT} constants. */
    public QpInitAttributes(int type) {
        struct.putInt(VerbsAbi.QpInitAttr.QP_TYPE, type);
    }

    public QpInitAttributes sends(long cq, int entries, int segments, int inlineBytes) {
        struct.putLong(VerbsAbi.QpInitAttr.SEND_CQ, cq)
                .putInt(VerbsAbi.QpInitAttr.MAX_SEND_WR, entries)
                .putInt(VerbsAbi.QpInitAttr.MAX_SEND_SGE, segments)
                .putInt(VerbsAbi.QpInitAttr.MAX_INLINE_DATA, inlineBytes);
        return this;
    }

    public QpInitAttributes receives(long cq, int entries, int segments) {
        struct.putLong(VerbsAbi.QpInitAttr.RECV_CQ, cq)
                .putInt(VerbsAbi.QpInitAttr.MAX_RECV_WR, entries)
                .putInt(VerbsAbi.QpInitAttr.MAX_RECV_SGE, segments);
        return this;
    }

    public QpInitAttributes sharedReceives(long cq, long srq) {
        struct.putLong(VerbsAbi.QpInitAttr.RECV_CQ, cq).putLong(VerbsAbi.QpInitAttr.SRQ, srq);
        return this;
    }

    /** Returns a new {@code ibv_qp}, or 0 with {@code errno} set. */
    public long create(long pd) {
        return VerbsLibrary.get().ibv_create_qp(pd, struct.array());
    }

    /** Like {@link #create}, for a QP on mlx5 whose messages the card itself always writes to memory. */
    public long createWithoutScatter(long pd, Mlx5Library mlx5) {
        return mlx5.createQpWithoutScatter(pd, struct.array());
    }

    /** Returns how many bytes the QP that was created may inline, which can be more than were asked for. */
    public int grantedInlineBytes() {
        return struct.getInt(VerbsAbi.QpInitAttr.MAX_INLINE_DATA);
    }
}
