package org.jdapl.internal.openib.cma;

/** An event channel of rdma_cm, which creates the ids of one adapter. Callers hold the control lock. */
interface CmaChannel {
    CmaId createId();

    /** Stops delivering events, and starts to free every id that is left. */
    void close();

    /** Frees the channel once its ids are gone. This waits, so the caller does not hold the control lock. */
    void free();
}
