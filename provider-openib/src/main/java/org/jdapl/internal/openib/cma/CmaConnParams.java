package org.jdapl.internal.openib.cma;

import org.jdapl.internal.common.cm.CmEndpoint;

/**
 * The {@code rdma_conn_param} of a request or an accept. In an event, the kernel has already swapped the two RDMA read
 * depths to this side's view.
 *
 * @param readsIn how many RDMA reads this side serves at a time
 * @param readsOut how many RDMA reads this side has outstanding at a time
 */
@SuppressWarnings("ArrayRecordComponent") // The record only carries the bytes, and is never compared.
record CmaConnParams(int queuePair, int readsIn, int readsOut, byte[] privateData) {
    /** Returns the parameters that an endpoint asks for. */
    static CmaConnParams of(CmEndpoint owner, byte[] privateData) {
        return new CmaConnParams(owner.queuePair().number(), owner.rdmaReadsIn(), owner.rdmaReadsOut(), privateData);
    }

    /** Returns these parameters with the read depths reduced to those that the peer allows. */
    CmaConnParams limitedBy(CmaConnParams peerParams) {
        return new CmaConnParams(
                queuePair, Math.min(readsIn, peerParams.readsIn), Math.min(readsOut, peerParams.readsOut), privateData);
    }
}
