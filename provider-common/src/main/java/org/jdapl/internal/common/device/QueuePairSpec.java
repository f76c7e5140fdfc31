package org.jdapl.internal.common.device;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jspecify.annotations.Nullable;

/**
 * The attributes with which a queue pair is created.
 *
 * @param receives with an SRQ, this queue holds only the receive that the device has moved there
 * @param qKey the Q_Key that a UD queue pair sends and accepts
 */
public record QueuePairSpec(
        ServiceType type,
        WorkQueue requests,
        WorkQueue receives,
        @Nullable DeviceSrq srq,
        int qKey,
        QueuePair.Listener listener) {
    /** The Q_Key of C DAPL's datagram endpoints. */
    public static final int ENDPOINT_Q_KEY = 0x7865_4321;

    /** Returns these attributes for a queue pair that only transmits. */
    public QueuePairSpec withoutReceives() {
        return new QueuePairSpec(type, requests, new Unused(requests.completionQueue()), null, qKey, listener);
    }

    private static final class Unused extends WorkQueue {
        Unused(CompletionQueue completionQueue) {
            super(completionQueue, 1, 1);
        }

        @Override
        protected void report(
                WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData) {}

        @Override
        protected void onFailure(Operation operation, CompletionStatus status) {}
    }
}
