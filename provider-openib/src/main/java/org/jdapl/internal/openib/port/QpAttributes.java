package org.jdapl.internal.openib.port;

import java.nio.ByteBuffer;

/** Supplies the attributes, such as the path, for each state transition of an RC QP. */
public interface QpAttributes {
    /**
     * Fills in a {@code struct ibv_qp_attr} whose state is already set.
     *
     * @return the mask for {@code ibv_modify_qp}, or 0 to skip this transition
     */
    int fill(int state, ByteBuffer attributes);
}
