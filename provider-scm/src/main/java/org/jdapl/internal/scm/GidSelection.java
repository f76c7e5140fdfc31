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
 * The two addresses that one side has for a queue pair. C uses only the port's first GID, which is often not routable.
 * jdapl therefore also sends a routable GID, in a field that C leaves empty and ignores. If both sides have sent a
 * routable GID, both use it.
 */
record GidSelection(QueuePairAddress first, Optional<QueuePairAddress> routable) {
    /** The provider tag of this extension: the letters "jd" and a version. */
    private static final int TAG = 0x6a_64_01;

    /** Returns this side's current addresses. */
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

    /** Returns the addresses of a message's sender. */
    static GidSelection of(CmMessage message) {
        QueuePairAddress first = message.source().address().queuePair();
        return new GidSelection(
                first,
                Optional.of(message.alternate())
                        .filter(alternate -> alternate.providerTag() == TAG)
                        .map(alternate -> new QueuePairAddress(alternate.port(), first.number())));
    }

    /** Drops the routable address, unless the peer has a routable address of the same IP version. */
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

    /** Returns a REQ or a REP from this side, given the local end of the TCP connection. */
    CmMessage message(CmOp op, ServiceType type, InetSocketAddress socket, ConnParams params, byte[] privateData) {
        return new CmMessage(
                op,
                CmMessage.End.of(CmAddress.of(first, type)),
                CmMessage.End.of(CmAddress.of(socket)),
                params,
                0,
                routable.map(own -> CmAddress.of(own, type).withProviderTag(TAG))
                        .orElse(CmAddress.NONE),
                privateData);
    }

    private static boolean isIpv4(QueuePairAddress address) {
        return address.port().gid().isIpv4();
    }
}
