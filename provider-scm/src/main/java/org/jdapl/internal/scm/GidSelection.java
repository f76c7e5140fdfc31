package org.jdapl.internal.scm;

import java.net.InetSocketAddress;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmAddress;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.wire.CmMessage;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.address.FabricAddress;

/**
 * The two addresses that one side has for a queue pair. C uses only its first GID, which often does not route, so we name
 * the one that does in a field that C ignores and leaves empty. Both sides use that one if both have named it.
 */
record GidSelection(QueuePairAddress first, Optional<QueuePairAddress> routable) {
    /** "jd", and the version of this extension. */
    private static final int MARK = 0x6a_64_01;

    /** Returns this side's, as they are now. */
    static GidSelection of(Device device, InetSocketAddress socket, int queuePair) {
        FabricAddress routable = device.address(socket.getAddress());
        FabricAddress first;
        try {
            first = device.firstAddress();
        } catch (DatException firstSlotIsEmpty) {
            first = routable;
        }
        return new GidSelection(
                new QueuePairAddress(first, queuePair), Optional.of(new QueuePairAddress(routable, queuePair)));
    }

    /** Returns those of a message's sender. */
    static GidSelection of(CmMessage message) {
        QueuePairAddress first = message.source().address().queuePair();
        return new GidSelection(
                first,
                Optional.of(message.alternate())
                        .filter(alternate -> alternate.mark() == MARK)
                        .map(alternate -> new QueuePairAddress(alternate.port(), first.number())));
    }

    /** Drops the routable address unless the peer has one of the same family. */
    GidSelection sharedWith(GidSelection peer) {
        return new GidSelection(
                first,
                routable.filter(own -> peer.routable
                        .filter(other -> isIpv4(other) == isIpv4(own))
                        .isPresent()));
    }

    /** Returns the address that this side uses with a peer. */
    QueuePairAddress chosenWith(GidSelection peer) {
        return sharedWith(peer).routable.orElse(first);
    }

    /** Returns a request or a reply from this side, whose end of the TCP connection is given. */
    CmMessage message(CmOp op, ServiceType type, InetSocketAddress socket, ConnParams offer, byte[] privateData) {
        return new CmMessage(
                op,
                CmMessage.End.of(CmAddress.of(first, type)),
                CmMessage.End.of(CmAddress.of(socket)),
                offer,
                0,
                routable.map(own -> CmAddress.of(own, type).withMark(MARK)).orElse(CmAddress.NONE),
                privateData);
    }

    private static boolean isIpv4(QueuePairAddress address) {
        return address.port().gid().isIpv4();
    }
}
