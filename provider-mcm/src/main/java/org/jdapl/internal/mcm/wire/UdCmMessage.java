package org.jdapl.internal.mcm.wire;

import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.wire.CmOp;

/**
 * A CM message, independent of its format.
 *
 * @param retransmissions how often the message has been sent before, in formats that carry the count
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared, and their data is never changed.
public record UdCmMessage(
        CmOp op, CmPeer source, CmPeer destination, ConnParams params, byte[] privateData, int retransmissions) {
    public static final byte[] NO_DATA = {};

    /** Returns an answer that needs no connection on this side. */
    public UdCmMessage answer(CmOp answer, CmPeer from, byte[] data) {
        return new UdCmMessage(answer, from.withType(source.type()), source, ConnParams.NONE, data, 0);
    }

    public UdCmMessage retransmitted() {
        return new UdCmMessage(op, source, destination, params, privateData, retransmissions + 1);
    }
}
