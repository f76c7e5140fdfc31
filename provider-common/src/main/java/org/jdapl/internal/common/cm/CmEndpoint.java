package org.jdapl.internal.common.cm;

import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;

/** An endpoint, as its handshake sees it. */
public interface CmEndpoint {
    /** Returns the queue pair, which the handshake connects. */
    QueuePair queuePair();

    /** Returns where it receives, given the port of the handshake. Only with the locality MSS is that another port. */
    default QueuePairAddress receiver(FabricAddress handshake) {
        return new QueuePairAddress(handshake, queuePair().number());
    }

    /** Returns the number of the queue pair that transmits, which is on the port of the handshake. */
    default int transmitter() {
        return queuePair().transmitterNumber();
    }

    /** Gives a reliable owner a queue pair for each direction, unless it has two. Each is then connected with its duty. */
    default void split() {
        throw new DatException(ReturnType.MODEL_NOT_SUPPORTED, "this endpoint cannot have two queue pairs");
    }

    /** Runs a task, with the control lock, once the queue pairs are connected as agreed. Only with MSS does that take time. */
    default void whenConnected(Runnable task) {
        task.run();
    }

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
    void connectQueuePair(QueuePair.ConnectParams terms);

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
