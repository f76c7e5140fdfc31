package org.jdapl.internal.openib.queue;

import java.nio.ByteBuffer;

/** Gives the attributes that take a reliable queue pair to a state. */
public interface QpAttributes {
    /** Fills a {@code struct ibv_qp_attr}, whose state is set, and returns the mask of what it holds. */
    int fill(int state, ByteBuffer attributes);
}
