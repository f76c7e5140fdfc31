package org.jdapl.internal.openib.queue;

import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jspecify.annotations.Nullable;

/**
 * The send queue of an iWARP QP. A send or a write completes there as soon as TCP has it, and only the answer to an RDMA
 * read shows that the peer has placed all that came before.
 */
sealed class IwarpSendQueue extends VerbsSendQueue permits SiwSendQueue {
    /** How many RDMA reads may be outstanding on the connection. */
    protected int maxReads;

    /** The number of the connection's first request. */
    private long first;

    private volatile @Nullable Runnable onDelivered;

    IwarpSendQueue(VerbsQueuePair queuePair, QueuePairSpec spec, VerbsDeviceContext device) {
        super(queuePair, spec, device);
    }

    /** The passive side may send nothing until it has heard from the active side, which therefore posts a marker. */
    void lockAndConnect(int reads, boolean active) {
        lock.run(() -> {
            maxReads = reads;
            first = submitted;
            if (active && !stopped) {
                postMarker(VerbsAbi.IBV_WR_RDMA_WRITE);
            }
        });
    }

    /** Posts another marker, if the connection has had a request. */
    final void lockAndRepeatMarker() {
        lock.run(() -> {
            if (submitted > first && !stopped && !work.hasFailed()) {
                postMarker(VerbsAbi.IBV_WR_RDMA_WRITE);
            }
        });
    }

    @Override
    void whenDelivered(Runnable action) {
        assert lock.isHeldByCurrentThread();
        if (maxReads == 0 || isKnownDelivered() || stopped || work.hasFailed()) {
            action.run();
        } else {
            onDelivered = action;
            postMarker(VerbsAbi.IBV_WR_RDMA_READ);
        }
    }

    /** Tells any thread whether the read of a graceful disconnect is under way. */
    final boolean isAwaitingDelivery() {
        return onDelivered != null;
    }

    protected boolean isKnownDelivered() {
        return submitted == 0;
    }

    @Override
    protected void onMarkersCompleted() {
        Runnable action = onDelivered;
        onDelivered = null;
        if (action != null) {
            action.run();
        }
    }
}
