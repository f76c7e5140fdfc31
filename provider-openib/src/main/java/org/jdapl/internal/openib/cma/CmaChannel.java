package org.jdapl.internal.openib.cma;

/** An event channel of rdma_cm, which creates the ids of one adapter. Callers hold the control lock. */
interface CmaChannel {
    CmaId createId();

    /** Frees the channel, and every id that is left. */
    void close();
}
