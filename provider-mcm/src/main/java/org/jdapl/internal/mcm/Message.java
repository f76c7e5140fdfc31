package org.jdapl.internal.mcm;

import org.jdapl.internal.common.handshake.Offer;
import org.jdapl.internal.common.handshake.Op;

/**
 * A message of the handshake, in no particular format.
 *
 * @param resends how often it has been sent before, for formats that say so
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared, and their data is never changed.
record Message(Op op, Party source, Party destination, Offer offer, byte[] privateData, int resends) {
    static final byte[] NO_DATA = {};

    /** Returns an answer that needs no connection on this side. */
    Message answer(Op answer, Party from, byte[] data) {
        return new Message(answer, from.withType(source.type()), source, Offer.NONE, data, 0);
    }

    Message resent() {
        return new Message(op, source, destination, offer, privateData, resends + 1);
    }
}
