package org.jdapl.internal.mcm;

import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.handshake.QueuePairAddress;

/**
 * One side of a connection, as messages name it.
 *
 * @param manager the queue pair of its handshake, by which messages are addressed and matched
 * @param port the listener's port, or one that the active side has picked
 * @param id tells connections apart that use the same port one after another
 * @param receiver the endpoint's queue pair that receives, to which the other side connects
 * @param transmitter the number of the endpoint's queue pair that transmits, which is where the manager is
 * @param type that of the endpoint
 */
record Party(QueuePairAddress manager, int port, int id, QueuePairAddress receiver, int transmitter, ServiceType type) {
    /** Stands for an id that is not known yet. */
    static final int NO_ID = 0;

    /** Returns a side that has no endpoint, or none that is known yet. */
    static Party of(QueuePairAddress manager, int port, int id) {
        return new Party(manager, port, id, new QueuePairAddress(manager.port(), 0), 0, ServiceType.RELIABLE);
    }

    /** Returns this side with an endpoint that has one queue pair, on the manager's port. */
    Party withEndpoint(int queuePair) {
        return new Party(manager, port, id, new QueuePairAddress(manager.port(), queuePair), queuePair, type);
    }

    Party withType(ServiceType other) {
        return new Party(manager, port, id, receiver, transmitter, other);
    }
}
