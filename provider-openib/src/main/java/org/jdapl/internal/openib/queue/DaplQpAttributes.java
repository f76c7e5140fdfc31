package org.jdapl.internal.openib.queue;

import java.nio.ByteBuffer;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.port.QpAttributes;
import org.jdapl.internal.openib.port.VerbsSettings;

/** The QP attributes that C DAPL's scm and ucm use. The CM messages do not carry them, so a C peer assumes them. */
record DaplQpAttributes(VerbsDeviceContext device, QueuePair.ConnectParams params) implements QpAttributes {
    static final int FIRST_PSN = 1;

    @Override
    public int fill(int state, ByteBuffer attributes) {
        VerbsSettings settings = device.settings();
        if (state == VerbsAbi.IBV_QPS_RTR) {
            device.port()
                    .writeConnectionPath(
                            attributes, VerbsAbi.QpAttr.AH_ATTR, params.local().gid(), params.peer());
            attributes
                    .putInt(
                            VerbsAbi.QpAttr.PATH_MTU,
                            VerbsAbi.IBV_MTU_256 + Integer.numberOfTrailingZeros(params.mtu() / 256))
                    .putInt(VerbsAbi.QpAttr.DEST_QP_NUM, params.peerQueuePair())
                    .putInt(VerbsAbi.QpAttr.RQ_PSN, FIRST_PSN)
                    // The partition may have moved in the port's table since the QP was created.
                    .putShort(VerbsAbi.QpAttr.PKEY_INDEX, (short) device.port().pkeyIndex())
                    .put(VerbsAbi.QpAttr.MAX_DEST_RD_ATOMIC, (byte)
                            Math.min(params.rdmaReadsIn(), device.attributes().maxRdmaReads()))
                    .put(VerbsAbi.QpAttr.MIN_RNR_TIMER, (byte) settings.rnrTimer());
            return VerbsAbi.IBV_QP_STATE
                    | VerbsAbi.IBV_QP_AV
                    | VerbsAbi.IBV_QP_PKEY_INDEX
                    | VerbsAbi.IBV_QP_PATH_MTU
                    | VerbsAbi.IBV_QP_DEST_QPN
                    | VerbsAbi.IBV_QP_RQ_PSN
                    | VerbsAbi.IBV_QP_MAX_DEST_RD_ATOMIC
                    | VerbsAbi.IBV_QP_MIN_RNR_TIMER;
        }
        if (state == VerbsAbi.IBV_QPS_RTS) {
            attributes
                    .putInt(VerbsAbi.QpAttr.SQ_PSN, FIRST_PSN)
                    .put(VerbsAbi.QpAttr.TIMEOUT, (byte) device.ackTimer())
                    .put(VerbsAbi.QpAttr.RETRY_CNT, (byte) settings.ackRetries())
                    .put(VerbsAbi.QpAttr.RNR_RETRY, (byte) settings.rnrRetries())
                    .put(VerbsAbi.QpAttr.MAX_RD_ATOMIC, (byte) params.rdmaReadsOut());
            return VerbsAbi.IBV_QP_STATE
                    | VerbsAbi.IBV_QP_SQ_PSN
                    | VerbsAbi.IBV_QP_TIMEOUT
                    | VerbsAbi.IBV_QP_RETRY_CNT
                    | VerbsAbi.IBV_QP_RNR_RETRY
                    | VerbsAbi.IBV_QP_MAX_QP_RD_ATOMIC;
        }
        return 0;
    }
}
