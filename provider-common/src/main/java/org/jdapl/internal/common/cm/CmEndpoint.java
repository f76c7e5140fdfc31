package org.jdapl.internal.common.cm;

import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;

/**
 * An endpoint, as the connection manager sees it. The CM calls it the owner of a connection, and calls every method
 * with the control lock.
 */
public interface CmEndpoint {
    /** Returns the queue pair that the CM connects. */
    QueuePair queuePair();

    /** Returns the address of the QP that receives. That QP is on the CM's port, unless the locality is MSS. */
    default QueuePairAddress receiver(FabricAddress cmPort) {
        return new QueuePairAddress(cmPort, queuePair().number());
    }

    /** Returns the number of the QP that transmits, which is always on the CM's port. */
    default int transmitter() {
        return queuePair().transmitterNumber();
    }

    /**
     * Gives a reliable endpoint a QP for each direction, unless it already has two. The CM then connects each QP with
     * its own {@link QueuePair.Duty}.
     */
    default void split() {
        throw new DatException(ReturnType.MODEL_NOT_SUPPORTED, "this endpoint cannot have two queue pairs");
    }

    /**
     * Runs a task with the control lock once the QPs are connected as agreed. The CM tells neither the peer nor the
     * owner that it is ready before then. If a QP cannot be connected, the owner abandons the connection, and the task
     * does not run.
     */
    default void whenConnected(Runnable task) {
        task.run();
    }

    /**
     * Returns the service type. A datagram endpoint only learns the address of the peer's QP. It abandons the
     * connection once the connection is established, and the peer is not told.
     */
    default ServiceType serviceType() {
        return ServiceType.RELIABLE;
    }

    /** Returns how many RDMA reads the endpoint serves at a time. */
    int rdmaReadsIn();

    /** Returns how many RDMA reads the endpoint wants to have outstanding. */
    int rdmaReadsOut();

    /**
     * Connects the QP with the negotiated parameters. The CM calls this method rather than the QP's own, so that the
     * endpoint learns the parameters.
     */
    void connectQueuePair(QueuePair.ConnectParams params);

    /**
     * Reports that both sides are connected. The CM calls this method at most once.
     *
     * @param privateData the accept's private data on the active side, and empty on the passive side
     */
    void established(byte[] privateData);

    /**
     * Reports, once, that the connection or the attempt has ended. The endpoint begins to stop its QP before this
     * method returns, so the CM must confirm a disconnect only afterwards.
     *
     * @param type a terminal event type. On the passive side, any end before {@link #established} becomes an accept
     *     error
     * @param privateData the private data of a reject, and otherwise empty
     */
    void ended(EventType type, byte[] privateData, String reason);
}
