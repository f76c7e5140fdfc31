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
    private static final int Q_KEY = 0x78655322;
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

    /** The provider tag of an address has one byte each for the device's port, the locality and the service level. */
    private static final int LOCALITY_MASK = 0xff00;

    /** The mark of jdapl. A service level has only four bits, and C never reads this byte. */
    private static final int MARK = 0x80;

    /** The largest process id that Linux allows. */
    private static final int MAX_PID = 1 << 22;

    /** The offsets of one side's fields. */
    private record Offsets(int port, int cmQpNumber, int id, int addr1, int addr2) {}

    @Override
    public String name() {
        return "MCM";
    }

    @Override
    public int qKey() {
        return Q_KEY;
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
    public IaAddress address(CmPeer side) {
        return CmAddress.of(side.cmQp(), ServiceType.DATAGRAM)
                .withProviderTag(tagOf(side))
                .toAdapterAddress();
    }

    @Override
    public boolean mayBeCMcm(IaAddress adapter) {
        int tag = CmAddress.providerTagOf(adapter);
        return !isMarked(tag) && localityOf(tag) == Locality.HST;
    }

    /** C always has two queue pairs, and uses its process id as the id of every connection. jdapl's ids are random. */
    @Override
    public boolean looksLikeCMcm(CmPeer sender) {
        return !sender.marked()
                && sender.locality() == Locality.HST
                && sender.isSplit()
                && sender.id() > 0
                && sender.id() <= MAX_PID;
    }

    @Override
    public boolean isForeign(IaAddress adapter) {
        return adapter.equals(QueuePairAddress.of(adapter).toDatagramAddress());
    }

    static boolean hasLocality(IaAddress adapter) {
        return (CmAddress.providerTagOf(adapter) & LOCALITY_MASK) != 0;
    }

    @Override
    public byte[] encode(UdCmMessage message) {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES)
                .putShort(VERSION, CURRENT_VERSION)
                .putShort(OP, message.op().code())
                .putShort(DATA_SIZE, (short) message.privateData().length)
                .put(READS_IN, message.params().readsCode())
                .put(MTU, message.params().mtuCode())
                .put(SEGMENT_SIZE, LOG2_SEGMENT_BYTES)
                .put(DATA, message.privateData());
        putPeer(bytes, SOURCE, message.source());
        putPeer(bytes, DESTINATION, message.destination());
        return bytes.array();
    }

    @Override
    public Optional<UdCmMessage> decode(byte[] datagram) {
        ByteBuffer bytes = ByteBuffer.wrap(datagram);
        if (datagram.length != BYTES || bytes.getShort(VERSION) != CURRENT_VERSION) {
            return Optional.empty();
        }
        Optional<CmOp> op = CmOp.of(bytes.getShort(OP));
        Optional<ConnParams> params = ConnParams.decode(bytes.get(MTU), bytes.get(READS_IN));
        if (op.isEmpty() || params.isEmpty()) {
            return Optional.empty();
        }
        // C leaves the request's size in messages that have no data.
        int dataSize = op.get().carriesPrivateData() ? Short.toUnsignedInt(bytes.getShort(DATA_SIZE)) : 0;
        CmPeer source = getPeer(bytes, SOURCE);
        if (dataSize > MAX_PRIVATE_DATA || !hasValidQueuePairs(source)) {
            return Optional.empty();
        }
        byte[] data = Arrays.copyOfRange(datagram, DATA, DATA + dataSize);
        return Optional.of(new UdCmMessage(op.get(), source, getPeer(bytes, DESTINATION), params.get(), data, 0));
    }

    private static boolean hasValidQueuePairs(CmPeer peer) {
        return QueuePairAddress.isValid(peer.cmQp().number() | peer.receiver().number() | peer.transmitter());
    }

    private static void putPeer(ByteBuffer bytes, Offsets at, CmPeer peer) {
        bytes.putShort(at.port(), (short) peer.port())
                .putInt(at.cmQpNumber(), peer.cmQp().number())
                .putInt(at.id(), peer.id());
        putAddress(bytes, at.addr1(), peer.receiver(), peer);
        putAddress(bytes, at.addr2(), peer.transmitterAddress(), peer);
    }

    private static CmPeer getPeer(ByteBuffer bytes, Offsets at) {
        CmAddress addr1 = CmAddress.read(bytes, at.addr1());
        CmAddress addr2 = CmAddress.read(bytes, at.addr2());
        // A C process on a host leaves addr2 out of its rejects.
        FabricAddress cmPort = addr2.port().equals(CmAddress.NONE.port()) ? addr1.port() : addr2.port();
        return new CmPeer(
                new QueuePairAddress(cmPort, bytes.getInt(at.cmQpNumber())),
                Short.toUnsignedInt(bytes.getShort(at.port())),
                bytes.getInt(at.id()),
                addr1.queuePair(),
                addr2.queuePair().number(),
                addr1.type(),
                localityOf(addr1.providerTag()),
                isMarked(addr1.providerTag()));
    }

    private static void putAddress(ByteBuffer bytes, int at, QueuePairAddress address, CmPeer peer) {
        CmAddress.of(address, peer.type()).withProviderTag(tagOf(peer)).write(bytes, at);
    }

    private static int tagOf(CmPeer side) {
        return (side.locality().code() << Byte.SIZE) | (side.marked() ? MARK : 0);
    }

    private static Locality localityOf(int tag) {
        return Locality.of((tag & LOCALITY_MASK) >>> Byte.SIZE);
    }

    private static boolean isMarked(int tag) {
        return (tag & MARK) != 0;
    }
}
