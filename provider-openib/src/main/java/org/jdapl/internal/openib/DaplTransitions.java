package org.jdapl.internal.openib;

import java.nio.ByteBuffer;
import org.jdapl.internal.common.device.QueuePair;

/** The attributes that C DAPL's scm and ucm give a connection. Its peers rely on them, as none is exchanged. */
record DaplTransitions(VerbsDevice device, QueuePair.Terms terms) implements Transitions {
    static final int FIRST_PACKET = 1;

    @Override
    public int fill(int state, ByteBuffer attributes) {
        VerbsSettings settings = device.settings;
        if (state == Abi.IBV_QPS_RTR) {
            device.port.writePath(attributes, Abi.QpAttr.AH_ATTR, terms.local().gid(), terms.peer());
            attributes
                    .putInt(Abi.QpAttr.PATH_MTU, Abi.IBV_MTU_256 + Integer.numberOfTrailingZeros(terms.mtu() / 256))
                    .putInt(Abi.QpAttr.DEST_QP_NUM, terms.peerQueuePair())
                    .putInt(Abi.QpAttr.RQ_PSN, FIRST_PACKET)
                    .put(Abi.QpAttr.MAX_DEST_RD_ATOMIC, (byte)
                            Math.min(terms.rdmaReadsIn(), device.attributes().maxRdmaReads()))
                    .put(Abi.QpAttr.MIN_RNR_TIMER, (byte) settings.rnrTimer());
            return Abi.IBV_QP_STATE
                    | Abi.IBV_QP_AV
                    | Abi.IBV_QP_PATH_MTU
                    | Abi.IBV_QP_DEST_QPN
                    | Abi.IBV_QP_RQ_PSN
                    | Abi.IBV_QP_MAX_DEST_RD_ATOMIC
                    | Abi.IBV_QP_MIN_RNR_TIMER;
        }
        if (state == Abi.IBV_QPS_RTS) {
            attributes
                    .putInt(Abi.QpAttr.SQ_PSN, FIRST_PACKET)
                    .put(Abi.QpAttr.TIMEOUT, (byte) Math.max(settings.ackTimer(), device.ackDelay))
                    .put(Abi.QpAttr.RETRY_CNT, (byte) settings.ackRetries())
                    .put(Abi.QpAttr.RNR_RETRY, (byte) settings.rnrRetries())
                    .put(Abi.QpAttr.MAX_RD_ATOMIC, (byte) terms.rdmaReadsOut());
            return Abi.IBV_QP_STATE
                    | Abi.IBV_QP_SQ_PSN
                    | Abi.IBV_QP_TIMEOUT
                    | Abi.IBV_QP_RETRY_CNT
                    | Abi.IBV_QP_RNR_RETRY
                    | Abi.IBV_QP_MAX_QP_RD_ATOMIC;
        }
        return 0;
    }
}
