package org.jdapl.internal.channel.connection;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.internal.channel.endpoint.ConnectionLimits;
import org.jdapl.internal.channel.ring.RingRegion;
import org.jspecify.annotations.Nullable;

/**
 * The private data of a channel's request and accept, in version 1 of the format. Numbers are big-endian. A later version
 * may add flags and bytes, which this one ignores.
 *
 * <pre>
 * "jchn" (4) | version (1) | flags (1) | ring size (4) | longest message (4) | a random number (8) | triplet (16)
 * </pre>
 *
 * <p>A rejection has the same first five bytes, and then the code of a {@link Rejection}.
 *
 * @param maps whether the sender can map a peer's region
 * @param connection the random number, which the sender's handles of exposed memory repeat
 */
record Hello(boolean stream, boolean maps, int ringSize, int maxMessageSize, long connection, RemoteRegion region) {
    private static final int MAGIC = 0x6a63_686e;
    private static final byte VERSION = 1;
    private static final int PREFIX_BYTES = 6;
    private static final int BYTES = 22 + RemoteRegion.TRIPLET_BYTES;
    private static final int STREAM = 1;
    private static final int MAPS = 2;

    /** Why a listener has rejected a request. */
    enum Rejection {
        FORMAT(1, "it does not understand this side's version of the channel format"),
        WANTS_STREAM(2, "it accepts byte streams, not message channels"),
        WANTS_MESSAGES(3, "it accepts message channels, not byte streams"),
        BACKLOG(4, "its backlog of connections that have not been accepted is full"),
        SHORTAGE(5, "it lacks the memory or descriptors for another channel; its log has the cause"),
        CLOSED(6, "it has closed");

        private final byte code;
        private final String reason;

        Rejection(int code, String reason) {
            this.code = (byte) code;
            this.reason = reason;
        }

        byte[] encode() {
            return prefix(PREFIX_BYTES).put(code).array();
        }

        static String describe(byte[] data) {
            if (!hasMagic(data)) {
                return "what listens there is no channel listener, and has rejected the request";
            }
            return Arrays.stream(values())
                    .filter(each -> each.code == data[PREFIX_BYTES - 1])
                    .map(each -> "the listener has rejected the request, because " + each.reason)
                    .findAny()
                    .orElse("the listener has rejected the request");
        }
    }

    byte[] encode() {
        return prefix(BYTES)
                .put((byte) ((stream ? STREAM : 0) | (maps ? MAPS : 0)))
                .putInt(ringSize)
                .putInt(maxMessageSize)
                .putLong(connection)
                .put(region.toTriplet())
                .array();
    }

    /** Returns null unless the data is a valid hello of this version. */
    static @Nullable Hello decode(byte[] data) {
        if (data.length < BYTES || !hasMagic(data) || data[Integer.BYTES] != VERSION) {
            return null;
        }
        ByteBuffer bytes = ByteBuffer.wrap(data).position(PREFIX_BYTES - 1);
        byte flags = bytes.get();
        Hello hello = new Hello(
                (flags & STREAM) != 0,
                (flags & MAPS) != 0,
                bytes.getInt(),
                bytes.getInt(),
                bytes.getLong(),
                RemoteRegion.fromTriplet(Arrays.copyOfRange(data, bytes.position(), BYTES)));
        boolean valid = isRingSize(hello.ringSize)
                && isRingSize(hello.region.length() - RingRegion.RING)
                && hello.ringSize <= hello.capacity()
                && hello.maxMessageSize >= 0;
        return valid ? hello : null;
    }

    /** Returns the bytes of the sender's ring, of which a writer uses {@link #ringSize} unless the ring grows. */
    int capacity() {
        return (int) region.length() - RingRegion.RING;
    }

    private static boolean isRingSize(long size) {
        return Long.bitCount(size) == 1
                && size >= ConnectionLimits.MIN_RING_SIZE
                && size <= ConnectionLimits.MAX_RING_SIZE;
    }

    private static boolean hasMagic(byte[] data) {
        return data.length >= PREFIX_BYTES && ByteBuffer.wrap(data).getInt() == MAGIC;
    }

    private static ByteBuffer prefix(int length) {
        return ByteBuffer.allocate(length).putInt(MAGIC).put(VERSION);
    }
}
