package org.jdapl.internal.openib.cma;

import org.jdapl.internal.common.cm.CmEndpoint;

/**
 * What a request or an accept carries. In an event, the kernel has turned the depths round to this side's view.
 *
 * @param readsIn how many RDMA reads this side serves at a time
 * @param readsOut how many this side has under way
 */
@SuppressWarnings("ArrayRecordComponent") // It only carries the bytes, and is never compared.
record CmaConnParams(int queuePair, int readsIn, int readsOut, byte[] privateData) {
    /** Returns all that an endpoint would like. */
    static CmaConnParams of(CmEndpoint owner, byte[] privateData) {
        return new CmaConnParams(owner.queuePair().number(), owner.rdmaReadsIn(), owner.rdmaReadsOut(), privateData);
    }

    /** Returns this offer with no more reads than the peer's allows. */
    CmaConnParams limitedBy(CmaConnParams peers) {
        return new CmaConnParams(
                queuePair, Math.min(readsIn, peers.readsIn), Math.min(readsOut, peers.readsOut), privateData);
    }
}
