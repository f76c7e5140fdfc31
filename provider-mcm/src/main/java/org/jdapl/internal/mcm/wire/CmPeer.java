package org.jdapl.internal.mcm.wire;

import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;

/**
 * One side of a connection, as messages name it.
 *
 * @param cmQp the UD queue pair of that side's CM, by which messages are addressed and matched
 * @param port the listener's port, or a port that the active side has picked
 * @param id distinguishes connections that use the same port one after another
 * @param receiver the endpoint's queue pair that receives, to which the other side connects
 * @param transmitter the number of the endpoint's queue pair that transmits, which is on the same device port as the CM
 * @param type the endpoint's service type
 * @param locality the adapter's locality
 * @param marked whether the adapter's address has the mark that tells jdapl's mcm from C's
 */
public record CmPeer(
        QueuePairAddress cmQp,
        int port,
        int id,
        QueuePairAddress receiver,
        int transmitter,
        ServiceType type,
        Locality locality,
        boolean marked) {
    /** Stands for an id that is not known yet. */
    public static final int NO_ID = 0;

    /** Returns a side whose endpoint does not exist or is not known yet. */
    public static CmPeer of(QueuePairAddress cmQp, int port, int id) {
        return new CmPeer(
                cmQp, port, id, new QueuePairAddress(cmQp.port(), 0), 0, ServiceType.RELIABLE, Locality.HST, false);
    }

    /** Returns a copy with an endpoint that has one queue pair, on the CM's device port. */
    public CmPeer withEndpoint(int queuePair) {
        return withEndpoint(new QueuePairAddress(cmQp.port(), queuePair), queuePair);
    }

    public CmPeer withEndpoint(QueuePairAddress receiving, int transmitting) {
        return new CmPeer(cmQp, port, id, receiving, transmitting, type, locality, marked);
    }

    public CmPeer withLocality(Locality other) {
        return new CmPeer(cmQp, port, id, receiver, transmitter, type, other, marked);
    }

    public CmPeer withMark(boolean other) {
        return new CmPeer(cmQp, port, id, receiver, transmitter, type, locality, other);
    }

    public QueuePairAddress transmitterAddress() {
        return new QueuePairAddress(cmQp.port(), transmitter);
    }

    /** Tells whether the endpoint has a queue pair for each direction, in which case its peer also needs two. */
    public boolean isSplit() {
        return type == ServiceType.RELIABLE && !receiver.matches(transmitterAddress());
    }

    public CmPeer withType(ServiceType other) {
        return new CmPeer(cmQp, port, id, receiver, transmitter, other, locality, marked);
    }
}
