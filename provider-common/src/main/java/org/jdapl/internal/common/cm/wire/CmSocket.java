package org.jdapl.internal.common.cm.wire;

import org.jdapl.internal.common.device.address.FabricAddress;

/** Unreliable datagrams for a handshake. It is used with the control lock. */
public interface CmSocket {
    /** Returns the number of the queue pair to which peers send. */
    int queuePair();

    /** Sends, or silently drops if the queue is full. It throws for an address that is of no use. */
    void send(FabricAddress peer, int queuePair, byte[] message);

    /** Forgets the way to an adapter that is gone. */
    void forget(FabricAddress peer);

    void close();
}
