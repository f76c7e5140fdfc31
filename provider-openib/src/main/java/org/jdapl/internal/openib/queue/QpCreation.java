package org.jdapl.internal.openib.queue;

import org.jdapl.dat.DatException;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.openib.card.CardLimits;
import org.jdapl.internal.openib.card.ScatterToCqe;
import org.jdapl.internal.openib.ffi.QpInitAttributes;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.port.QueueMemory;

/**
 * Creates an {@code ibv_qp}. A card limits the product of a queue's depth and the size of its entries, and no attribute
 * reports that limit or the one on inline data, so both are found by trying.
 */
record QpCreation(
        VerbsDeviceContext device,
        long pd,
        ScatterToCqe scatter,
        QueuePairSpec spec,
        VerbsSendQueue sends,
        VerbsReceiveQueue receives) {
    private static final int MIN_INLINE = 16;

    /** Returns the {@code ibv_qp}, and tells the send queue how much it may inline. */
    long create() {
        for (int inline = device.settings().maxInline(); ; inline = inline / 2 < MIN_INLINE ? 0 : inline / 2) {
            QpInitAttributes attributes = attributes(sends.entries(), inline);
            long qp = spec.type() == ServiceType.RELIABLE
                    ? scatter.createReliable(attributes, pd)
                    : attributes.create(pd);
            if (qp != 0) {
                // A card rounds its entries up, and the room that it gains costs nothing more.
                int granted = attributes.grantedInlineBytes();
                sends.setMaxInline(device.settings().maxInlineIsSet() ? Math.min(granted, inline) : granted);
                return qp;
            }
            if (inline == 0) {
                throw failure(Errno.last());
            }
        }
    }

    private DatException failure(int errno) {
        DatException failure = device.failures()
                .creation(
                        errno,
                        "create a queue pair for " + spec.requests().depth() + " requests and "
                                + spec.receives().depth() + " receives",
                        QueueMemory.ofQueuePair(spec));
        // The owner of a queue with spare slots tries again without them.
        boolean isSmallest = spec.requests().capacity() == spec.requests().depth();
        int depth = errno == VerbsAbi.EINVAL && !device.isSoftRoce() && isSmallest ? deepestSendQueue() : 0;
        return depth == 0
                ? failure
                : new DatException(
                        failure.type(),
                        failure.getMessage() + "; with maxSegments "
                                + spec.requests().maxSegments() + ", the device has room for a requestDepth of "
                                + depth);
    }

    /** Finds the greatest depth that the device takes, by bisection. It is 0 if the depth is not what it refuses. */
    private int deepestSendQueue() {
        int taken = 0;
        int refused = spec.requests().depth();
        while (refused - taken > 1) {
            int depth = (taken + refused) >>> 1;
            long qp = attributes(depth + CardLimits.SPARE_SEND_SLOTS, 0).create(pd);
            if (qp == 0) {
                refused = depth;
            } else {
                device.warnIfNotFreed(VerbsLibrary.get().ibv_destroy_qp(qp), "a queue pair");
                taken = depth;
            }
        }
        return taken;
    }

    private QpInitAttributes attributes(int sendEntries, int inline) {
        int type = spec.type() == ServiceType.RELIABLE ? VerbsAbi.IBV_QPT_RC : VerbsAbi.IBV_QPT_UD;
        QpInitAttributes attributes = new QpInitAttributes(type)
                .sends(sends.cq(), sendEntries, spec.requests().maxSegments(), inline);
        VerbsSrq srq = receives.srq;
        return srq == null
                ? attributes.receives(
                        receives.cq(), receives.entries(), spec.receives().maxSegments())
                : attributes.sharedReceives(receives.cq(), srq.address());
    }
}
