package org.jdapl.internal.openib;

import org.jdapl.internal.common.handshake.ConnectionOwner;

/**
 * What a request or an accept carries. In an event, the kernel has turned the depths round to this side's view.
 *
 * @param readsIn how many RDMA reads this side serves at a time
 * @param readsOut how many this side has under way
 */
@SuppressWarnings("ArrayRecordComponent") // It only carries the bytes, and is never compared.
record CmaOffer(int queuePair, int readsIn, int readsOut, byte[] privateData) {
    /** Returns all that an endpoint would like. */
    static CmaOffer of(ConnectionOwner owner, byte[] privateData) {
        return new CmaOffer(owner.queuePair().number(), owner.rdmaReadsIn(), owner.rdmaReadsOut(), privateData);
    }

    /** Returns this offer with no more reads than the peer's allows. */
    CmaOffer limitedBy(CmaOffer peers) {
        return new CmaOffer(
                queuePair, Math.min(readsIn, peers.readsIn), Math.min(readsOut, peers.readsOut), privateData);
    }
}
