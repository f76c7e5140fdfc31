package org.jdapl.messaging;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of one datagram. This class owns the wire format, which docs/reference/formats/messaging.md describes. All numbers are
 * big-endian.
 */
final class PacketFlyweight {
    static final int HEADER_BYTES = 52;

    /** The smallest MTU of InfiniBand. */
    static final int MIN_MTU = 256;

    // Packet kinds. The last four carry frames, which are numbered and are retransmitted until they are acknowledged.
    static final int OPEN = 1;
    static final int CLOSE = 2;
    static final int ACK = 3;
    static final int ACK_REQUEST = 4;
    static final int MESSAGE = 5;
    static final int ANNOUNCE = 6;
    static final int FRAGMENT = 7;
    static final int BATCH = 8;

    /** The tag and the length in front of each message of a batch. */
    static final int ENTRY_HEADER_BYTES = Integer.BYTES + Character.BYTES;

    /** Feature: the sender of this OPEN takes batches. */
    static final int TAKES_BATCHES = 1;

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
    private final FrameView frame;
    private int start;
    private int length;
    private int kind;

    /**
     * The body of an OPEN, which describes its sender.
     *
     * @param features is 0 in the first OPEN of a session, and in any from the first release
     * @param incarnation likewise
     */
    record OpenParams(int maxMessageSize, int mtu, int port, String name, int features, long incarnation) {}

    PacketFlyweight(ByteBuffer bytes) {
        this.bytes = bytes;
        frame = new FrameView(bytes);
    }

    PacketFlyweight at(int start, int length) {
        this.start = start;
        this.length = length;
        kind = length > AT_KIND ? bytes.get(start + AT_KIND) : 0;
        return this;
    }

    /** Tells whether the header is well formed. The other accessors may be called only if it is. */
    boolean isValid() {
        return length >= HEADER_BYTES
                && bytes.getInt(start) == MAGIC
                && bytes.get(start + AT_VERSION) == VERSION
                && kind() >= OPEN
                && kind() <= BATCH
                && source() != 0
                && (target() != 0 || kind() == OPEN)
                && (kind() != ANNOUNCE || bodyLength() >= Long.BYTES)
                && (kind() != BATCH || isWholeBatch());
    }

    int kind() {
        return kind;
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
        return bodyLength() < Long.BYTES ? 0 : bytes.getLong(start + HEADER_BYTES);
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

    /** Passes on this packet's frames, until the consumer returns false. */
    void forEachFrame(Predicate<FrameView> consumer) {
        if (kind() != BATCH) {
            boolean unused = consumer.test(frame.at(kind(), number(), tag(), start + HEADER_BYTES, bodyLength()));
            return;
        }
        int number = number();
        for (int at = start + HEADER_BYTES; at < start + length; ) {
            int size = bytes.getChar(at + Integer.BYTES);
            if (!consumer.test(frame.at(MESSAGE, number++, bytes.getInt(at), at + ENTRY_HEADER_BYTES, size))) {
                return;
            }
            at += ENTRY_HEADER_BYTES + size;
        }
    }

    /** Returns the body of an OPEN, or null if the body is malformed. */
    @Nullable
    OpenParams openParams() {
        int body = start + HEADER_BYTES;
        int nameBytes = bodyLength() < OPEN_AT_NAME ? -1 : Byte.toUnsignedInt(bytes.get(body + OPEN_AT_NAME_LENGTH));
        if (nameBytes < 0 || bodyLength() < OPEN_AT_NAME + nameBytes) {
            return null;
        }
        int extension = body + OPEN_AT_NAME + nameBytes;
        boolean extended = extension + Integer.BYTES + Long.BYTES <= start + length;
        OpenParams openParams = new OpenParams(
                bytes.getInt(body),
                bytes.getChar(body + OPEN_AT_MTU),
                Byte.toUnsignedInt(bytes.get(body + OPEN_AT_PORT)),
                StandardCharsets.UTF_8
                        .decode(bytes.slice(body + OPEN_AT_NAME, nameBytes))
                        .toString(),
                extended ? bytes.getInt(extension) : 0,
                extended ? bytes.getLong(extension + Integer.BYTES) : 0);
        return openParams.mtu() >= MIN_MTU && openParams.port() > 0 && MessengerNames.isValid(openParams.name())
                ? openParams
                : null;
    }

    /** Writes a header whose other fields are 0. */
    PacketFlyweight begin(int at, int kind, long source, long target) {
        start = at;
        length = HEADER_BYTES;
        this.kind = kind;
        bytes.putInt(start, MAGIC)
                .putInt(start + AT_VERSION, VERSION << 24 | kind << 16)
                .putLong(start + AT_SOURCE, source)
                .putLong(start + AT_TARGET, target);
        bytes.putLong(start + AT_SACK_BITMAP, 0)
                .putLong(start + AT_CUMULATIVE_ACK, 0)
                .putLong(start + AT_TX_SEQ, 0);
        return setTag(0);
    }

    PacketFlyweight addFlags(int flags) {
        if (flags != 0) {
            bytes.put(start + AT_FLAGS, (byte) (bytes.get(start + AT_FLAGS) | flags));
        }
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
        appendInt(tag);
    }

    /** Begins the next message of a batch, whose bytes must follow. */
    void appendEntryHeader(int tag, int size) {
        appendInt(tag);
        bytes.putChar(start + length, (char) size);
        length += Character.BYTES;
    }

    /** Takes back what has been appended since the packet had a length. */
    void truncate(int earlierLength) {
        length = earlierLength;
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
            appendInt(openParams.features());
            appendLong(openParams.incarnation());
        }
    }

    private boolean isWholeBatch() {
        int at = HEADER_BYTES;
        while (at + ENTRY_HEADER_BYTES <= length) {
            at += ENTRY_HEADER_BYTES + bytes.getChar(start + at + Integer.BYTES);
        }
        return at == length && at > HEADER_BYTES;
    }

    private void appendInt(int value) {
        bytes.putInt(start + length, value);
        length += Integer.BYTES;
    }

    private void appendLong(long value) {
        bytes.putLong(start + length, value);
        length += Long.BYTES;
    }
}
