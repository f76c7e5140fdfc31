package org.jdapl.internal.mcm.wire;

import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.wire.CmOp;

/**
 * A message of the handshake, in no particular format.
 *
 * @param resends how often it has been sent before, for formats that say so
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared, and their data is never changed.
public record UdCmMessage(
        CmOp op, CmPeer source, CmPeer destination, ConnParams offer, byte[] privateData, int resends) {
    public static final byte[] NO_DATA = {};

    /** Returns an answer that needs no connection on this side. */
    public UdCmMessage answer(CmOp answer, CmPeer from, byte[] data) {
        return new UdCmMessage(answer, from.withType(source.type()), source, ConnParams.NONE, data, 0);
    }

    public UdCmMessage resent() {
        return new UdCmMessage(op, source, destination, offer, privateData, resends + 1);
    }
}
