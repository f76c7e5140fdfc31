package org.jdapl.internal.mcm;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.device.Gid;

/** The 256-byte message of C's mcm provider, which has two addresses for each side. Numbers are big-endian. */
final class McmFormat implements Format {
    private static final int QUEUE_KEY = 0x78655322;
    private static final int BYTES = 256;
    private static final int MAX_PRIVATE_DATA = 64;
    private static final short CURRENT_VERSION = 1;
    private static final byte LOG2_SEGMENT_BYTES = 17;
    private static final int MAX_QUEUE_PAIR = 0xff_ffff;
    private static final int MAX_READS = 0xff;

    // The codes of both count from 1.
    private static final List<Message.Op> OPS = List.of(
            Message.Op.REQ,
            Message.Op.REP,
            Message.Op.REJ_USER,
            Message.Op.REJ_CM,
            Message.Op.RTU,
            Message.Op.DREQ,
            Message.Op.DREP);
    private static final List<Integer> MTUS = List.of(256, 512, 1024, 2048, 4096);

    private static final int VERSION = 0;
    private static final int OP = 2;
    private static final int DATA_SIZE = 16;
    private static final int READS_IN = 26;
    private static final int MTU = 27;
    private static final int SEGMENT_SIZE = 31;
    private static final int DATA = 144;
    private static final Offsets SOURCE = new Offsets(4, 8, 18, 32, 60);
    private static final Offsets DESTINATION = new Offsets(6, 12, 22, 88, 116);

    // Within an address. The four bytes of its scope are the device port, locality, service level and queue pair type.
    private static final int LID = 2;
    private static final int QUEUE_PAIR = 4;
    private static final int GID = 8;
    private static final int SCOPE = 24;
    private static final int HOST_LOCALITY = 1 << 16;
    private static final int RELIABLE = 2;
    private static final int DATAGRAM = 4;

    private static final FabricAddress NOWHERE = new FabricAddress(0, Gid.UNKNOWN);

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
    public IaAddress address(QueuePairAddress manager) {
        FabricAddress port = manager.port();
        return IaAddress.ofFabric(port.lid(), manager.number(), port.gid().toBytes(), HOST_LOCALITY | DATAGRAM);
    }

    @Override
    public byte[] encode(Message message) {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES)
                .putShort(VERSION, CURRENT_VERSION)
                .putShort(OP, (short) (OPS.indexOf(message.op()) + 1))
                .putShort(DATA_SIZE, (short) message.privateData().length)
                .put(READS_IN, (byte) Math.min(message.offer().rdmaReadsIn(), MAX_READS))
                .put(MTU, (byte) (MTUS.indexOf(message.offer().mtu()) + 1))
                .put(SEGMENT_SIZE, LOG2_SEGMENT_BYTES)
                .put(DATA, message.privateData());
        putParty(bytes, SOURCE, message.source());
        putParty(bytes, DESTINATION, message.destination());
        return bytes.array();
    }

    @Override
    public Optional<Message> decode(byte[] datagram) {
        ByteBuffer bytes = ByteBuffer.wrap(datagram);
        if (datagram.length != BYTES || bytes.getShort(VERSION) != CURRENT_VERSION) {
            return Optional.empty();
        }
        int opCode = bytes.getShort(OP);
        int mtuCode = Byte.toUnsignedInt(bytes.get(MTU));
        if (opCode < 1 || opCode > OPS.size() || mtuCode > MTUS.size()) {
            return Optional.empty();
        }
        Message.Op op = OPS.get(opCode - 1);
        // C leaves the request's size in messages that have no data.
        int dataSize = op.carriesPrivateData() ? Short.toUnsignedInt(bytes.getShort(DATA_SIZE)) : 0;
        Party source = getParty(bytes, SOURCE);
        if (dataSize > MAX_PRIVATE_DATA || !hasValidQueuePairs(source)) {
            return Optional.empty();
        }
        Message.Offer offer =
                new Message.Offer(mtuCode == 0 ? 0 : MTUS.get(mtuCode - 1), Byte.toUnsignedInt(bytes.get(READS_IN)));
        byte[] data = Arrays.copyOfRange(datagram, DATA, DATA + dataSize);
        return Optional.of(new Message(op, source, getParty(bytes, DESTINATION), offer, data, 0));
    }

    private static boolean hasValidQueuePairs(Party party) {
        return ((party.manager().number() | party.receiver().number() | party.transmitter()) & ~MAX_QUEUE_PAIR) == 0;
    }

    private static void putParty(ByteBuffer bytes, Offsets at, Party party) {
        bytes.putShort(at.port(), (short) party.port())
                .putInt(at.managerQueuePair(), party.manager().number())
                .putInt(at.id(), party.id());
        putAddress(bytes, at.addr1(), party.receiver());
        putAddress(bytes, at.addr2(), new QueuePairAddress(party.manager().port(), party.transmitter()));
    }

    private static Party getParty(ByteBuffer bytes, Offsets at) {
        QueuePairAddress addr1 = getAddress(bytes, at.addr1());
        QueuePairAddress addr2 = getAddress(bytes, at.addr2());
        // A C process on a host leaves addr2 out of its rejects.
        FabricAddress managerPort = addr2.port().equals(NOWHERE) ? addr1.port() : addr2.port();
        return new Party(
                new QueuePairAddress(managerPort, bytes.getInt(at.managerQueuePair())),
                Short.toUnsignedInt(bytes.getShort(at.port())),
                bytes.getInt(at.id()),
                addr1,
                addr2.number());
    }

    private static void putAddress(ByteBuffer bytes, int at, QueuePairAddress address) {
        bytes.putShort(at + LID, (short) address.port().lid())
                .putInt(at + QUEUE_PAIR, address.number())
                .put(at + GID, address.port().gid().toBytes())
                .putInt(at + SCOPE, HOST_LOCALITY | RELIABLE);
    }

    private static QueuePairAddress getAddress(ByteBuffer bytes, int at) {
        Gid gid = new Gid(bytes.getLong(at + GID), bytes.getLong(at + GID + Long.BYTES));
        return new QueuePairAddress(
                new FabricAddress(Short.toUnsignedInt(bytes.getShort(at + LID)), gid), bytes.getInt(at + QUEUE_PAIR));
    }
}
