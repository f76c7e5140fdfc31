package org.jdapl.internal.common.handshake;

import org.jdapl.dat.EventType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.QueuePair;

/** An endpoint, as its handshake sees it. */
public interface ConnectionOwner {
    /** Returns the queue pair, which the handshake connects. */
    QueuePair queuePair();

    /**
     * Returns its kind. A datagram owner only learns the peer's queue pair, and abandons the connection once that is
     * established, which the peer is not told.
     */
    default ServiceType serviceType() {
        return ServiceType.RELIABLE;
    }

    /** Returns how many RDMA reads it serves at a time. */
    int rdmaReadsIn();

    /** Returns how many RDMA reads it wants to have under way. */
    int rdmaReadsOut();

    /** Connects the queue pair on agreed terms. Use this rather than the queue pair's own method, so that the owner learns them. */
    void connectQueuePair(QueuePair.Terms terms);

    /**
     * Hears, at most once, that both sides are connected.
     *
     * @param privateData that of the accept on the active side, and empty on the passive
     */
    void established(byte[] privateData);

    /**
     * Hears, once, that it is over. The queue pair is stopped when this returns, so confirm a disconnect afterwards.
     *
     * @param type a terminal one. On the passive side, any before {@code established} becomes an accept error
     * @param privateData that of a reject, or empty
     */
    void ended(EventType type, byte[] privateData, String reason);
}
