package org.jdapl.internal.openib.cma;

/** Where the ids of one adapter come from. */
interface CmaChannel {
    CmaId createId();

    /** Frees it, with every id that is left. */
    void close();
}
