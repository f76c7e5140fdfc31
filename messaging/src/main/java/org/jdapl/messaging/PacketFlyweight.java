package org.jdapl.messaging;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** A reusable view of one datagram. This class owns the format, which docs/messaging.md describes. All numbers are big-endian. */
final class PacketFlyweight {
    static final int HEADER_BYTES = 52;

    /** The smallest that InfiniBand has. */
    static final int LEAST_MTU = 256;

    // Kinds. The last three are frames: they are numbered, and sent until they are acknowledged.
    static final int HELLO = 1;
    static final int GOODBYE = 2;
    static final int ACK = 3;
    static final int PROBE = 4;
    static final int MESSAGE = 5;
    static final int ANNOUNCE = 6;
    static final int PART = 7;

    /** A hello or a goodbye that needs no answer. */
    static final int LAST_WORD = 1;

    /** The next frame waits for a receive or for room. */
    static final int BLOCKED = 2;

    /** The last acknowledged frame is an announcement that was refused. */
    static final int REFUSED = 4;

    private static final int MAGIC = 0x6a64_5544;
    private static final int VERSION = 1;

    private static final int AT_VERSION = 4;
    private static final int AT_KIND = 5;
    private static final int AT_FLAGS = 6;
    private static final int AT_SOURCE = 8;
    private static final int AT_TARGET = 16;
    private static final int AT_HELD = 24;
    private static final int AT_EXPECTED = 32;
    private static final int AT_ECHO = 36;
    private static final int AT_STAMP = 40;
    private static final int AT_NUMBER = 44;
    private static final int AT_TAG = 48;

    // In the body of a hello, which starts with the longest message that its sender takes
    private static final int HELLO_AT_MTU = 4;
    private static final int HELLO_AT_PORT = 6;
    private static final int HELLO_AT_NAME_LENGTH = 7;
    private static final int HELLO_AT_NAME = 8;

    private final ByteBuffer bytes;
    private int start;
    private int length;

    /** What a hello says of its sender. */
    record Hello(int maxMessageSize, int mtu, int port, String name) {}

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

    /** Tells whether the other readers may be called. */
    boolean isOurs() {
        return length >= HEADER_BYTES
                && bytes.getInt(start) == MAGIC
                && bytes.get(start + AT_VERSION) == VERSION
                && kind() >= HELLO
                && kind() <= PART
                && source() != 0
                && (target() != 0 || kind() == HELLO)
                && (kind() != ANNOUNCE || bodyLength() >= Long.BYTES);
    }

    int kind() {
        return bytes.get(start + AT_KIND);
    }

    boolean has(int flag) {
        return (bytes.get(start + AT_FLAGS) & flag) != 0;
    }

    /** Returns the sender's id for the link. */
    long source() {
        return bytes.getLong(start + AT_SOURCE);
    }

    /** Returns the receiver's, which is 0 in a first hello. */
    long target() {
        return bytes.getLong(start + AT_TARGET);
    }

    /** Returns the number of the first frame that the sender has not taken. */
    int expected() {
        return bytes.getInt(start + AT_EXPECTED);
    }

    /** Returns a bit for each frame from that one on that the sender holds. */
    long held() {
        return bytes.getLong(start + AT_HELD);
    }

    /** Returns the highest stamp that the sender has seen. */
    int echo() {
        return bytes.getInt(start + AT_ECHO);
    }

    /** Returns the count of frames and probes sent so far, repeats too. */
    int stamp() {
        return bytes.getInt(start + AT_STAMP);
    }

    int number() {
        return bytes.getInt(start + AT_NUMBER);
    }

    /** Returns a message's tag, or the cause of a goodbye. */
    int tag() {
        return bytes.getInt(start + AT_TAG);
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

    /** Returns null if it is malformed. */
    @Nullable
    Hello hello() {
        int body = start + HEADER_BYTES;
        int nameBytes = bodyLength() < HELLO_AT_NAME ? -1 : Byte.toUnsignedInt(bytes.get(body + HELLO_AT_NAME_LENGTH));
        if (nameBytes < 0 || bodyLength() < HELLO_AT_NAME + nameBytes) {
            return null;
        }
        Hello hello = new Hello(
                bytes.getInt(body),
                bytes.getChar(body + HELLO_AT_MTU),
                Byte.toUnsignedInt(bytes.get(body + HELLO_AT_PORT)),
                StandardCharsets.UTF_8
                        .decode(bytes.slice(body + HELLO_AT_NAME, nameBytes))
                        .toString());
        return hello.mtu() >= LEAST_MTU && hello.port() > 0 && MessengerNames.isValid(hello.name()) ? hello : null;
    }

    /** Writes a header whose other fields are 0. */
    PacketFlyweight begin(int at, int kind, long source, long target) {
        at(at, HEADER_BYTES);
        bytes.putInt(start, MAGIC)
                .putInt(start + AT_VERSION, VERSION << 24 | kind << 16)
                .putLong(start + AT_SOURCE, source)
                .putLong(start + AT_TARGET, target);
        return setReceipt(0, 0, 0).setFrame(0, 0).setTag(0);
    }

    PacketFlyweight addFlags(int flags) {
        bytes.put(start + AT_FLAGS, (byte) (bytes.get(start + AT_FLAGS) | flags));
        return this;
    }

    PacketFlyweight setReceipt(int expected, long held, int echo) {
        bytes.putInt(start + AT_EXPECTED, expected)
                .putLong(start + AT_HELD, held)
                .putInt(start + AT_ECHO, echo);
        return this;
    }

    PacketFlyweight setFrame(int number, int stamp) {
        bytes.putInt(start + AT_NUMBER, number).putInt(start + AT_STAMP, stamp);
        return this;
    }

    PacketFlyweight setTag(int tag) {
        bytes.putInt(start + AT_TAG, tag);
        return this;
    }

    void append(ByteBuffer source, int from, int size) {
        bytes.put(start + length, source, from, size);
        length += size;
    }

    void appendAnnouncedLength(long announced) {
        bytes.putLong(start + length, announced);
        length += Long.BYTES;
    }

    void appendHello(Hello hello) {
        byte[] name = hello.name().getBytes(StandardCharsets.UTF_8);
        ByteBuffer body = ByteBuffer.allocate(HELLO_AT_NAME + name.length)
                .putInt(hello.maxMessageSize())
                .putChar((char) hello.mtu())
                .put((byte) hello.port())
                .put((byte) name.length)
                .put(name);
        append(body, 0, body.capacity());
    }
}
