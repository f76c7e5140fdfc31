package org.jdapl.internal.common.cm.wire;

import java.util.Optional;
import org.jdapl.internal.common.device.address.FabricAddress;

/** Carries the messages of a CM as unreliable datagrams. Callers hold the control lock, except in {@link #close}. */
public interface CmSocket {
    /** Returns the number of the queue pair to which peers send. */
    int queuePair();

    /** Sends a datagram, or drops it silently if the send queue is full. An invalid address causes an exception. */
    void send(FabricAddress peer, int queuePair, byte[] message);

    /** Returns why datagrams to a port have lately been dropped on this side, if that is known. */
    Optional<String> failure(FabricAddress peer);

    /** Runs a task once the datagrams that have come from a port have been delivered, which may be at once. */
    void afterDeliveriesFrom(FabricAddress peer, Runnable task);

    /** Drops the cached address handles for an adapter that is gone. */
    void forget(FabricAddress peer);

    /** Stops delivering and accepting datagrams, without waiting. */
    void shutDown();

    /** Gives the last datagrams a moment to leave, and frees the socket. The scheduler must still run tasks. */
    void close();
}
