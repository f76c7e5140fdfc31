package org.jdapl.internal.common.cm.wire;

import java.nio.ByteBuffer;
import java.util.Optional;
import org.jdapl.internal.common.cm.CmAddress;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.QueuePairAddress;

/**
 * The message of C's scm and ucm providers: a header, whose numbers are big-endian, followed by private data.
 *
 * @param retransmissions how often the message has been sent before
 * @param alternate C's {@code saddr_alt}, which C leaves empty and ignores
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared, and their data is never changed.
public record CmMessage(
        CmOp op,
        End source,
        End destination,
        ConnParams params,
        int retransmissions,
        CmAddress alternate,
        byte[] privateData) {
    public static final int HEADER_BYTES = 148;
    public static final int MAX_PRIVATE_DATA = 68;

    /** The size of the version and the operation, with which a header starts. */
    public static final int PREFIX_BYTES = 4;

    private static final int OLDEST_VERSION = 6;
    private static final int VERSION_WITH_READS = 7;
    private static final int VERSION_WITH_MTU = 9;
    private static final short CURRENT_VERSION = 9;
    private static final int MAX_RETRANSMISSIONS = 0xff;

    // Bytes 29 and 30 extend the ports to 24 bits, but C compares only the low 16.
    private static final int VERSION = 0;
    private static final int OP = 2;
    private static final int DATA_SIZE = 16;
    private static final int READS_IN = 28;
    private static final int RETRANSMISSIONS = 31;
    private static final int MTU = 32;
    private static final int ALTERNATE = 92;
    private static final Offsets SOURCE = new Offsets(4, 8, 20, 36);
    private static final Offsets DESTINATION = new Offsets(6, 12, 24, 64);

    /**
     * The source or the destination of a message. The scm provider uses only the address.
     *
     * @param cmQpNumber the number of the UD queue pair on which that side's CM receives
     */
    public record End(int port, int cmQpNumber, int id, CmAddress address) {
        public static End of(CmAddress address) {
            return new End(0, 0, 0, address);
        }
    }

    private record Offsets(int port, int cmQpNumber, int id, int address) {
        End read(ByteBuffer bytes) {
            return new End(
                    Short.toUnsignedInt(bytes.getShort(port)),
                    bytes.getInt(cmQpNumber),
                    bytes.getInt(id),
                    CmAddress.read(bytes, address));
        }

        void write(ByteBuffer bytes, End end) {
            bytes.putShort(port, (short) end.port())
                    .putInt(cmQpNumber, end.cmQpNumber())
                    .putInt(id, end.id());
            end.address().write(bytes, address);
        }
    }

    public static int version(byte[] prefix) {
        return Short.toUnsignedInt(ByteBuffer.wrap(prefix).getShort(VERSION));
    }

    /** Returns the operation in a header's prefix, or nothing if the version is too old or the operation is unknown. */
    public static Optional<CmOp> opOf(byte[] prefix) {
        return version(prefix) < OLDEST_VERSION
                ? Optional.empty()
                : CmOp.of(ByteBuffer.wrap(prefix).getShort(OP));
    }

    /** Returns the size of the private data, as a header states it. */
    public static int dataSize(byte[] header) {
        return Short.toUnsignedInt(ByteBuffer.wrap(header).getShort(DATA_SIZE));
    }

    /** Returns a copy of a peer's header with the given operation, followed by the given private data. */
    public static byte[] echo(byte[] header, CmOp op, byte[] privateData) {
        return ByteBuffer.allocate(header.length + privateData.length)
                .put(header)
                .put(privateData)
                .putShort(OP, op.code())
                .putShort(DATA_SIZE, (short) privateData.length)
                .array();
    }

    /** Decodes a header of at least {@link #HEADER_BYTES}, or returns nothing if the header or the data is invalid. */
    public static Optional<CmMessage> decode(byte[] header, byte[] privateData) {
        ByteBuffer bytes = ByteBuffer.wrap(header);
        int version = version(header);
        Optional<CmOp> op = opOf(header);
        Optional<ConnParams> params = ConnParams.decode(
                version < VERSION_WITH_MTU ? 0 : bytes.get(MTU),
                version < VERSION_WITH_READS ? (byte) ConnParams.MAX_READS : bytes.get(READS_IN));
        End source = SOURCE.read(bytes);
        if (op.isEmpty()
                || params.isEmpty()
                || privateData.length > MAX_PRIVATE_DATA
                || !QueuePairAddress.isValid(
                        source.cmQpNumber() | source.address().queuePair().number())) {
            return Optional.empty();
        }
        return Optional.of(new CmMessage(
                op.get(),
                source,
                DESTINATION.read(bytes),
                params.get(),
                Byte.toUnsignedInt(bytes.get(RETRANSMISSIONS)),
                CmAddress.read(bytes, ALTERNATE),
                privateData));
    }

    /** Encodes the message, with the header padded to the given size. */
    public byte[] encode(int headerBytes) {
        ByteBuffer bytes = ByteBuffer.allocate(headerBytes + privateData.length)
                .putShort(VERSION, CURRENT_VERSION)
                .putShort(OP, op.code())
                .putShort(DATA_SIZE, (short) privateData.length)
                .put(READS_IN, params.readsCode())
                .put(RETRANSMISSIONS, (byte) Math.min(retransmissions, MAX_RETRANSMISSIONS))
                .put(MTU, params.mtuCode())
                .put(headerBytes, privateData);
        SOURCE.write(bytes, source);
        DESTINATION.write(bytes, destination);
        alternate.write(bytes, ALTERNATE);
        return bytes.array();
    }
}
