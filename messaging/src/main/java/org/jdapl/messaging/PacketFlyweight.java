package org.jdapl.messaging;

import java.util.stream.IntStream;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of one datagram. This class owns the wire format, which docs/messaging.md describes. All numbers are
 * big-endian.
 */
final class PacketFlyweight {
    static final int HEADER_BYTES = 52;

    /** The smallest MTU of InfiniBand. */
    static final int MIN_MTU = 256;

    // Packet kinds. The last three are frames, which are numbered and are retransmitted until they are acknowledged.
    static final int OPEN = 1;
    static final int CLOSE = 2;
    static final int ACK = 3;
    static final int ACK_REQUEST = 4;
    static final int MESSAGE = 5;
    static final int ANNOUNCE = 6;
    static final int FRAGMENT = 7;

    /** Flag: this OPEN or CLOSE needs no reply. */
    static final int NO_REPLY = 1;

    /** Flag: the next frame is waiting for a matching receive, or for room among the unexpected messages. */
    static final int BLOCKED = 2;

    /** Flag: the last acknowledged frame announced a message that the receiver refuses. */
    static final int REFUSED = 4;

    /** An announcement of this length takes the place of a frame that its sender could not read. */
    static final int WITHDRAWN = 0;

    /** A byte that is rare at the end of a message. */
    private static final byte UNWRITTEN = (byte) 0xf9;

    private static final int MAGIC = 0x6a64_5544;
    private static final int VERSION = 1;

    private static final int AT_VERSION = 4;
    private static final int AT_KIND = 5;
    private static final int AT_FLAGS = 6;
    private static final int AT_SOURCE = 8;
    private static final int AT_TARGET = 16;
    private static final int AT_SACK_BITMAP = 24;
    private static final int AT_CUMULATIVE_ACK = 32;
    private static final int AT_ECHOED_TX_SEQ = 36;
    private static final int AT_TX_SEQ = 40;
    private static final int AT_NUMBER = 44;
    private static final int AT_TAG = 48;

    // Offsets in the body of an OPEN, which starts with the sender's maxMessageSize.
    private static final int OPEN_AT_MTU = 4;
    private static final int OPEN_AT_PORT = 6;
    private static final int OPEN_AT_NAME_LENGTH = 7;
    private static final int OPEN_AT_NAME = 8;

    private final ByteBuffer bytes;
    private int start;
    private int length;

    /**
     * The body of an OPEN, which describes its sender.
     *
     * @param incarnation is 0 in the first OPEN of a session, and in any from the first release
     */
    record OpenParams(int maxMessageSize, int mtu, int port, String name, long incarnation) {}

    PacketFlyweight(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    PacketFlyweight at(int start, int length) {
        this.start = start;
        this.length = length;
        return this;
    }

    PacketFlyweight copy() {
        return new PacketFlyweight(ByteBuffer.allocate(length).put(0, bytes, start, length)).at(0, length);
    }

    /** Tells whether the header is well formed. The other accessors may be called only if it is. */
    boolean isValid() {
        return length >= HEADER_BYTES
                && bytes.getInt(start) == MAGIC
                && bytes.get(start + AT_VERSION) == VERSION
                && kind() >= OPEN
                && kind() <= FRAGMENT
                && source() != 0
                && (target() != 0 || kind() == OPEN)
                && (kind() != ANNOUNCE || bodyLength() >= Long.BYTES);
    }

    int kind() {
        return bytes.get(start + AT_KIND);
    }

    boolean has(int flag) {
        return (bytes.get(start + AT_FLAGS) & flag) != 0;
    }

    /** Returns the sender's id for the session. */
    long source() {
        return bytes.getLong(start + AT_SOURCE);
    }

    /** Returns the receiver's id for the session, which is 0 in the first OPEN. */
    long target() {
        return bytes.getLong(start + AT_TARGET);
    }

    /** Returns the cumulative ACK: the number of the first frame that this packet's sender has not consumed. */
    int cumulativeAck() {
        return bytes.getInt(start + AT_CUMULATIVE_ACK);
    }

    /**
     * Returns the selective ACK (SACK) bitmap. Bit n is set if this packet's sender has buffered frame
     * {@code cumulativeAck() + n}.
     */
    long sackBitmap() {
        return bytes.getLong(start + AT_SACK_BITMAP);
    }

    /** Returns the highest transmit sequence number that this packet's sender has received. */
    int echoedTxSeq() {
        return bytes.getInt(start + AT_ECHOED_TX_SEQ);
    }

    /**
     * Returns the transmit sequence number, which counts the frames and ACK requests sent so far. Unlike a frame's
     * number, it is new in each retransmission.
     */
    int txSeq() {
        return bytes.getInt(start + AT_TX_SEQ);
    }

    int number() {
        return bytes.getInt(start + AT_NUMBER);
    }

        int tag() {
        return bytes.getInt(start + AT_TAG);
    }

    CloseReason closeReason() {
        return CloseReason.of(tag(), number());
    }

    /** Returns the incarnation in a CLOSE for an unknown session, or 0 if there is none. */
    long incarnationOfClose() {
        return longInBody(0);
    }

    /** Returns the tags in the body of an ACK request. The stream is valid only as long as this view. */
    IntStream listedTags() {
        return IntStream.range(0, bodyLength() / Integer.BYTES)
                .map(index -> bytes.getInt(start + HEADER_BYTES + index * Integer.BYTES));
    }

    int length() {
        return length;
    }

    int bodyLength() {
        return length - HEADER_BYTES;
    }

    void copyBodyTo(byte[] target, int offset) {
        bytes.get(start + HEADER_BYTES, target, offset, bodyLength());
    }

    long announcedLength() {
        return bytes.getLong(start + HEADER_BYTES);
    }

    /** Returns the body of an OPEN, or null if the body is malformed. */
    @Nullable
    OpenParams openParams() {
        int body = start + HEADER_BYTES;
        int nameBytes = bodyLength() < OPEN_AT_NAME ? -1 : Byte.toUnsignedInt(bytes.get(body + OPEN_AT_NAME_LENGTH));
        if (nameBytes < 0 || bodyLength() < OPEN_AT_NAME + nameBytes) {
            return null;
        }
        OpenParams openParams = new OpenParams(
                bytes.getInt(body),
                bytes.getChar(body + OPEN_AT_MTU),
                Byte.toUnsignedInt(bytes.get(body + OPEN_AT_PORT)),
                StandardCharsets.UTF_8
                        .decode(bytes.slice(body + OPEN_AT_NAME, nameBytes))
                        .toString(),
                longInBody(OPEN_AT_NAME + nameBytes));
        return openParams.mtu() >= MIN_MTU && openParams.port() > 0 && MessengerNames.isValid(openParams.name())
                ? openParams
                : null;
    }

    /** Writes a header whose other fields are 0. */
    PacketFlyweight begin(int at, int kind, long source, long target) {
        at(at, HEADER_BYTES);
        bytes.putInt(start, MAGIC)
                .putInt(start + AT_VERSION, VERSION << 24 | kind << 16)
                .putLong(start + AT_SOURCE, source)
                .putLong(start + AT_TARGET, target);
        return setAck(0, 0, 0).setFrame(0, 0).setTag(0);
    }

    PacketFlyweight addFlags(int flags) {
        bytes.put(start + AT_FLAGS, (byte) (bytes.get(start + AT_FLAGS) | flags));
        return this;
    }

    PacketFlyweight setAck(int cumulativeAck, long sackBitmap, int echoedTxSeq) {
        bytes.putInt(start + AT_CUMULATIVE_ACK, cumulativeAck)
                .putLong(start + AT_SACK_BITMAP, sackBitmap)
                .putInt(start + AT_ECHOED_TX_SEQ, echoedTxSeq);
        return this;
    }

    PacketFlyweight setFrame(int number, int txSeq) {
        bytes.putInt(start + AT_NUMBER, number).putInt(start + AT_TX_SEQ, txSeq);
        return this;
    }

    PacketFlyweight setTag(int tag) {
        bytes.putInt(start + AT_TAG, tag);
        return this;
    }

    PacketFlyweight setCloseReason(CloseReason reason) {
        return setFrame(reason.detail, 0).setTag(reason.code);
    }

    /**
     * Appends at least one byte. Returns false if the copy may have stopped early, which the JVM does without a word when
     * the source maps a truncated file.
     */
    boolean append(ByteBuffer source, int from, int size) {
        int last = start + length + size - 1;
        bytes.put(last, UNWRITTEN).put(start + length, source, from, size);
        length += size;
        return bytes.get(last) != UNWRITTEN;
    }

    void appendTag(int tag) {
        bytes.putInt(start + length, tag);
        length += Integer.BYTES;
    }

    void appendIncarnation(long incarnation) {
        appendLong(incarnation);
    }

    void appendAnnouncedLength(long announced) {
        appendLong(announced);
    }

    void appendOpenParams(OpenParams openParams) {
        byte[] name = openParams.name().getBytes(StandardCharsets.UTF_8);
        ByteBuffer body = ByteBuffer.allocate(OPEN_AT_NAME + name.length)
                .putInt(openParams.maxMessageSize())
                .putChar((char) openParams.mtu())
                .put((byte) openParams.port())
                .put((byte) name.length)
                .put(name);
        append(body, 0, body.capacity());
        // Only an OPEN with a target can establish a session.
        if (target() != 0) {
            appendIncarnation(openParams.incarnation());
        }
    }

    private void appendLong(long value) {
        bytes.putLong(start + length, value);
        length += Long.BYTES;
    }

    /** Reads a field that the first release does not send, as 0 if it is missing. */
    private long longInBody(int offset) {
        return bodyLength() < offset + Long.BYTES ? 0 : bytes.getLong(start + HEADER_BYTES + offset);
    }
}
