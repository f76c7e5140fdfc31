package org.jdapl.internal.mcm.wire;

import java.util.Arrays;
import java.util.Optional;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmAddress;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.wire.CmMessage;
import org.jdapl.internal.common.cm.wire.CmOp;

/** The format of C's ucm provider: a {@link CmMessage}, which has one address for each side. */
public final class UcmCodec implements CmCodec {
    private static final int Q_KEY = 0x78654321;

    @Override
    public String name() {
        return "UCM";
    }

    @Override
    public int qKey() {
        return Q_KEY;
    }

    @Override
    public int maxMessageBytes() {
        return CmMessage.HEADER_BYTES + CmMessage.MAX_PRIVATE_DATA;
    }

    @Override
    public int maxPrivateData() {
        return CmMessage.MAX_PRIVATE_DATA;
    }

    @Override
    public IaAddress address(CmPeer side) {
        return CmAddress.of(side.cmQp(), ServiceType.DATAGRAM).toAdapterAddress();
    }

    @Override
    public boolean isForeign(IaAddress adapter) {
        return McmCodec.hasLocality(adapter);
    }

    @Override
    public boolean hasPortZero() {
        return false;
    }

    /**
     * C uses its ports as ids, and counts them from 1 in each process, so a later process reuses them. jdapl's ids
     * start at a random number.
     */
    @Override
    public boolean isSurelyNew(UdCmMessage request) {
        return request.retransmissions() == 0
                && request.source().id() == request.source().port();
    }

    /** C's active side ignores the read depth in the REP, and uses its own. */
    @Override
    public int readsAssumedByPeer(UdCmMessage request) {
        return request.params().rdmaReadsIn();
    }

    @Override
    public byte[] encode(UdCmMessage message) {
        CmPeer source = message.source();
        CmPeer destination = message.destination();
        CmAddress from = CmAddress.of(source.receiver(), source.type());
        CmAddress to = CmAddress.of(destination.receiver(), destination.type());
        int destinationId = destination.id();
        if (message.op() == CmOp.REQ) {
            to = portOf(destination, ServiceType.DATAGRAM).withAdapterFamily();
        } else if (message.op() == CmOp.REJ_USER || message.op() == CmOp.REJ_CM) {
            // C picks its event by this type, so the type must be the requesting endpoint's.
            from = portOf(source, destination.type());
            if (source.id() == CmPeer.NO_ID) {
                from = from.withAdapterFamily();
                destinationId = CmPeer.NO_ID;
            }
        }
        return new CmMessage(
                        message.op(),
                        new CmMessage.End(source.port(), source.cmQp().number(), source.id(), from),
                        new CmMessage.End(destination.port(), destination.cmQp().number(), destinationId, to),
                        message.params(),
                        message.retransmissions(),
                        CmAddress.NONE,
                        message.privateData())
                .encode(CmMessage.HEADER_BYTES);
    }

    @Override
    public Optional<UdCmMessage> decode(byte[] datagram) {
        if (datagram.length < CmMessage.HEADER_BYTES || datagram.length > maxMessageBytes()) {
            return Optional.empty();
        }
        // C leaves the request's size in messages that have no data.
        int dataEnd = CmMessage.opOf(datagram).filter(CmOp::carriesPrivateData).isPresent()
                ? Math.min(CmMessage.HEADER_BYTES + CmMessage.dataSize(datagram), datagram.length)
                : CmMessage.HEADER_BYTES;
        return CmMessage.decode(datagram, Arrays.copyOfRange(datagram, CmMessage.HEADER_BYTES, dataEnd))
                .filter(message ->
                        QueuePairAddress.isValid(message.destination().cmQpNumber()))
                .map(message -> new UdCmMessage(
                        message.op(),
                        peerOf(message.source()),
                        peerOf(message.destination()),
                        message.params(),
                        message.privateData(),
                        message.retransmissions()));
    }

    private static CmAddress portOf(CmPeer peer, ServiceType type) {
        return CmAddress.of(new QueuePairAddress(peer.cmQp().port(), 0), type);
    }

    private static CmPeer peerOf(CmMessage.End end) {
        CmAddress address = end.address();
        return CmPeer.of(new QueuePairAddress(address.port(), end.cmQpNumber()), end.port(), end.id())
                .withEndpoint(address.queuePair().number())
                .withType(address.type());
    }
}
