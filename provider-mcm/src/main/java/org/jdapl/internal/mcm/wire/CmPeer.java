package org.jdapl.internal.mcm.wire;

import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;

/**
 * One side of a connection, as messages name it.
 *
 * @param manager the queue pair of its handshake, by which messages are addressed and matched
 * @param port the listener's port, or one that the active side has picked
 * @param id tells connections apart that use the same port one after another
 * @param receiver the endpoint's queue pair that receives, to which the other side connects
 * @param transmitter the number of the endpoint's queue pair that transmits, which is where the manager is
 * @param type that of the endpoint
 * @param locality that of its adapter
 */
public record CmPeer(
        QueuePairAddress manager,
        int port,
        int id,
        QueuePairAddress receiver,
        int transmitter,
        ServiceType type,
        Locality locality) {
    /** Stands for an id that is not known yet. */
    public static final int NO_ID = 0;

    /** Returns a side that has no endpoint, or none that is known yet. */
    public static CmPeer of(QueuePairAddress manager, int port, int id) {
        return new CmPeer(
                manager, port, id, new QueuePairAddress(manager.port(), 0), 0, ServiceType.RELIABLE, Locality.HST);
    }

    /** Returns this side with an endpoint that has one queue pair, on the manager's port. */
    public CmPeer withEndpoint(int queuePair) {
        return withEndpoint(new QueuePairAddress(manager.port(), queuePair), queuePair);
    }

    public CmPeer withEndpoint(QueuePairAddress receiving, int transmitting) {
        return new CmPeer(manager, port, id, receiving, transmitting, type, locality);
    }

    public CmPeer withLocality(Locality other) {
        return new CmPeer(manager, port, id, receiver, transmitter, type, other);
    }

    public QueuePairAddress transmitterAddress() {
        return new QueuePairAddress(manager.port(), transmitter);
    }

    /** Tells whether it has a queue pair for each direction, which its peer then needs too. */
    public boolean isSplit() {
        return type == ServiceType.RELIABLE && !receiver.matches(transmitterAddress());
    }

    public CmPeer withType(ServiceType other) {
        return new CmPeer(manager, port, id, receiver, transmitter, other, locality);
    }
}
