package org.jdapl.internal.common.cm.wire;

import org.jdapl.internal.common.device.address.FabricAddress;

/** Carries the messages of a CM as unreliable datagrams. Callers hold the control lock. */
public interface CmSocket {
    /** Returns the number of the queue pair to which peers send. */
    int queuePair();

    /** Sends a datagram, or drops it silently if the send queue is full. An invalid address causes an exception. */
    void send(FabricAddress peer, int queuePair, byte[] message);

    /** Drops the cached address handles for an adapter that is gone. */
    void forget(FabricAddress peer);

    void close();
}
