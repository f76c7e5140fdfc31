package org.jdapl.internal.scif.control;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;

/**
 * A message between two adapters: 48 bytes in native byte order. Some types come with a memory file.
 *
 * <pre>
 * 0 version | 4 type | 8, 12, 16 three numbers | 20 a body of 28 bytes
 * </pre>
 *
 * The version covers the layouts of the memory files too.
 */
public final class ControlMessage {
    static final int VERSION = 1;
    public static final int BYTES = 48;

    /** The first message in each direction. It has the sender's LID, features and GID, and the file of its doorbell page. */
    static final int OPEN = 1;

    /** Has the source and target QP numbers, and the file of the channel for the source's requests. */
    public static final int CONNECT = 2;

    /** Has the number of a datagram channel, the target QP number, and the channel's file. */
    public static final int OPEN_UD_CHANNEL = 3;

    /** Has the number of a datagram channel. */
    static final int CLOSE_UD_CHANNEL = 4;

    /** Has a region's key, protection domain and rights, its address and length, and its file. */
    static final int GRANT = 5;

    /** Has the key of a region that was granted. */
    static final int REVOKE = 6;

    /** The only message on a qualifier's socket. It has the address of the adapter that listens. */
    static final int HOLDER = 7;

    /** Has the key of a region whose grant met a shortage. A peer may ignore this message. */
    static final int GRANT_AGAIN = 8;

    /** Has the source and target QP numbers, and the file of an extension for the source's ring. */
    public static final int EXTEND = 9;

    /** The feature of an adapter that marks the queues whose doorbells it rings. */
    private static final int MARKS_QUEUES = 1;

    private static final int TYPE = 4;
    private static final int FIRST = 8;
    private static final int SECOND = 12;
    private static final int THIRD = 16;
    private static final int BODY = 20;

    private final ByteBuffer fields;

    ControlMessage(byte[] bytes) {
        fields = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }

    private ControlMessage(int type, int first, int second, int third) {
        this(new byte[BYTES]);
        fields.putInt(0, VERSION)
                .putInt(TYPE, type)
                .putInt(FIRST, first)
                .putInt(SECOND, second)
                .putInt(THIRD, third);
    }

    public static ControlMessage open(FabricAddress sender) {
        ControlMessage message = new ControlMessage(OPEN, sender.lid(), MARKS_QUEUES, 0);
        message.fields.put(BODY, sender.gid().toBytes());
        return message;
    }

    public static ControlMessage connect(int sourceQueuePair, int targetQueuePair) {
        return new ControlMessage(CONNECT, sourceQueuePair, targetQueuePair, 0);
    }

    public static ControlMessage extend(int sourceQueuePair, int targetQueuePair) {
        return new ControlMessage(EXTEND, sourceQueuePair, targetQueuePair, 0);
    }

    public static ControlMessage openUdChannel(int channelId, int targetQueuePair) {
        return new ControlMessage(OPEN_UD_CHANNEL, channelId, targetQueuePair, 0);
    }

    public static ControlMessage closeUdChannel(int channelId) {
        return new ControlMessage(CLOSE_UD_CHANNEL, channelId, 0, 0);
    }

    public static ControlMessage grant(int key, int domainId, int rights, long address, long length) {
        ControlMessage message = new ControlMessage(GRANT, key, domainId, rights);
        message.fields.putLong(BODY, address).putLong(BODY + Long.BYTES, length);
        return message;
    }

    public static ControlMessage revoke(int key) {
        return new ControlMessage(REVOKE, key, 0, 0);
    }

    static ControlMessage grantAgain(int key) {
        return new ControlMessage(GRANT_AGAIN, key, 0, 0);
    }

    static ControlMessage holder(IaAddress address) {
        ControlMessage message = new ControlMessage(HOLDER, 0, 0, 0);
        message.fields.put(BODY, address.toBytes());
        return message;
    }

    public byte[] bytes() {
        return fields.array();
    }

    void requireOurVersion() {
        int version = fields.getInt(0);
        if (version != VERSION) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "the peer uses version " + version + " of the scif0 protocol, but this library uses version "
                            + VERSION);
        }
    }

    public int type() {
        return fields.getInt(TYPE);
    }

    FabricAddress sender() {
        return new FabricAddress(fields.getInt(FIRST), Gid.of(Arrays.copyOfRange(bytes(), BODY, BODY + Gid.BYTES)));
    }

    boolean senderMarksQueues() {
        return (fields.getInt(SECOND) & MARKS_QUEUES) != 0;
    }

    /** Returns the source QP number, or the number of a datagram channel. */
    public int source() {
        return fields.getInt(FIRST);
    }

    public int targetQueuePair() {
        return fields.getInt(SECOND);
    }

    int key() {
        return fields.getInt(FIRST);
    }

    int domainId() {
        return fields.getInt(SECOND);
    }

    int rights() {
        return fields.getInt(THIRD);
    }

    long regionAddress() {
        return fields.getLong(BODY);
    }

    long regionLength() {
        return fields.getLong(BODY + Long.BYTES);
    }

    IaAddress holderAddress() {
        return IaAddress.fromBytes(Arrays.copyOfRange(bytes(), BODY, BYTES));
    }
}
