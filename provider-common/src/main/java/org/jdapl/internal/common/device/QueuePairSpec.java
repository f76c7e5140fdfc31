package org.jdapl.internal.common.device;

import org.jdapl.dat.ServiceType;
import org.jspecify.annotations.Nullable;

/**
 * What a queue pair is made of.
 *
 * @param receives with a shared queue, it holds only the receive that the device has moved there
 * @param datagramKey the Q_Key that a datagram queue pair sends and accepts
 */
public record QueuePairSpec(
        ServiceType type,
        WorkQueue requests,
        WorkQueue receives,
        @Nullable SharedQueue shared,
        int datagramKey,
        QueuePair.Listener listener) {}
