package org.jdapl.internal.openib;

import java.nio.ByteBuffer;

/** Gives the attributes that take a reliable queue pair to a state. */
interface Transitions {
    /** Fills a {@code struct ibv_qp_attr}, whose state is set, and returns the mask of what it holds. */
    int fill(int state, ByteBuffer attributes);
}
