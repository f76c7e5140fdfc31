package org.jdapl.internal.openib.cma;

import org.jdapl.dat.IaAddress;

/** An event channel of rdma_cm, which creates the ids of one adapter. Callers hold the control lock. */
interface CmaChannel {
    /** Creates an id that listens on an address of the adapter, or connects from it. */
    CmaId createId(IaAddress local);

    /** Stops delivering events, and starts to free every id that is left. */
    void close();

    /** Frees the channel once its ids are gone. This waits, so the caller does not hold the control lock. */
    void free();
}
