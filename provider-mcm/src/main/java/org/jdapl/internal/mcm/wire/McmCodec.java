package org.jdapl.internal.mcm.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmAddress;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.device.address.FabricAddress;

/** The 256-byte message of C's mcm provider, which has two addresses for each side. Numbers are big-endian. */
public final class McmCodec implements CmCodec {
    private static final int QUEUE_KEY = 0x78655322;
    private static final int BYTES = 256;
    private static final int MAX_PRIVATE_DATA = 64;
    private static final short CURRENT_VERSION = 1;
    private static final byte LOG2_SEGMENT_BYTES = 17;

    private static final int VERSION = 0;
    private static final int OP = 2;
    private static final int DATA_SIZE = 16;
    private static final int READS_IN = 26;
    private static final int MTU = 27;
    private static final int SEGMENT_SIZE = 31;
    private static final int DATA = 144;
    private static final Offsets SOURCE = new Offsets(4, 8, 18, 32, 60);
    private static final Offsets DESTINATION = new Offsets(6, 12, 22, 88, 116);

    /** An address is marked with the device's port, the locality and the service level, a byte each. */
    private static final int LOCALITY_MASK = 0xff00;

    /** Where the fields of one side are. */
    private record Offsets(int port, int managerQueuePair, int id, int addr1, int addr2) {}

    @Override
    public String name() {
        return "MCM";
    }

    @Override
    public int queueKey() {
        return QUEUE_KEY;
    }

    @Override
    public int maxMessageBytes() {
        return BYTES;
    }

    @Override
    public int maxPrivateData() {
        return MAX_PRIVATE_DATA;
    }

    @Override
    public IaAddress address(QueuePairAddress manager, Locality locality) {
        return CmAddress.of(manager, ServiceType.DATAGRAM)
                .withMark(markOf(locality))
                .toAdapterAddress();
    }

    @Override
    public boolean owns(IaAddress adapter) {
        return (CmAddress.markOf(adapter) & LOCALITY_MASK) != 0;
    }

    @Override
    public byte[] encode(UdCmMessage message) {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES)
                .putShort(VERSION, CURRENT_VERSION)
                .putShort(OP, message.op().code())
                .putShort(DATA_SIZE, (short) message.privateData().length)
                .put(READS_IN, message.offer().readsCode())
                .put(MTU, message.offer().mtuCode())
                .put(SEGMENT_SIZE, LOG2_SEGMENT_BYTES)
                .put(DATA, message.privateData());
        putParty(bytes, SOURCE, message.source());
        putParty(bytes, DESTINATION, message.destination());
        return bytes.array();
    }

    @Override
    public Optional<UdCmMessage> decode(byte[] datagram) {
        ByteBuffer bytes = ByteBuffer.wrap(datagram);
        if (datagram.length != BYTES || bytes.getShort(VERSION) != CURRENT_VERSION) {
            return Optional.empty();
        }
        Optional<CmOp> op = CmOp.of(bytes.getShort(OP));
        Optional<ConnParams> offer = ConnParams.decode(bytes.get(MTU), bytes.get(READS_IN));
        if (op.isEmpty() || offer.isEmpty()) {
            return Optional.empty();
        }
        // C leaves the request's size in messages that have no data.
        int dataSize = op.get().carriesPrivateData() ? Short.toUnsignedInt(bytes.getShort(DATA_SIZE)) : 0;
        CmPeer source = getParty(bytes, SOURCE);
        if (dataSize > MAX_PRIVATE_DATA || !hasValidQueuePairs(source)) {
            return Optional.empty();
        }
        byte[] data = Arrays.copyOfRange(datagram, DATA, DATA + dataSize);
        return Optional.of(new UdCmMessage(op.get(), source, getParty(bytes, DESTINATION), offer.get(), data, 0));
    }

    private static boolean hasValidQueuePairs(CmPeer party) {
        return QueuePairAddress.isValid(
                party.manager().number() | party.receiver().number() | party.transmitter());
    }

    private static void putParty(ByteBuffer bytes, Offsets at, CmPeer party) {
        bytes.putShort(at.port(), (short) party.port())
                .putInt(at.managerQueuePair(), party.manager().number())
                .putInt(at.id(), party.id());
        putAddress(bytes, at.addr1(), party.receiver(), party);
        putAddress(bytes, at.addr2(), party.transmitterAddress(), party);
    }

    private static CmPeer getParty(ByteBuffer bytes, Offsets at) {
        CmAddress addr1 = CmAddress.read(bytes, at.addr1());
        CmAddress addr2 = CmAddress.read(bytes, at.addr2());
        // A C process on a host leaves addr2 out of its rejects.
        FabricAddress managerPort = addr2.port().equals(CmAddress.NONE.port()) ? addr1.port() : addr2.port();
        return new CmPeer(
                new QueuePairAddress(managerPort, bytes.getInt(at.managerQueuePair())),
                Short.toUnsignedInt(bytes.getShort(at.port())),
                bytes.getInt(at.id()),
                addr1.queuePair(),
                addr2.queuePair().number(),
                addr1.type(),
                Locality.of((addr1.mark() & LOCALITY_MASK) >>> Byte.SIZE));
    }

    private static void putAddress(ByteBuffer bytes, int at, QueuePairAddress address, CmPeer party) {
        CmAddress.of(address, party.type()).withMark(markOf(party.locality())).write(bytes, at);
    }

    private static int markOf(Locality locality) {
        return locality.code() << Byte.SIZE;
    }
}
