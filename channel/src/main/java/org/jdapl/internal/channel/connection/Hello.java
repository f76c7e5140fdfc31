package org.jdapl.internal.channel.connection;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ServiceType;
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
 * <p>A <em>labelled</em> hello is for a byte stream that stands in for something which both sides know, and which its label
 * names. It has a magic number of its own, so that no other listener accepts it, and fills the 56 bytes that cma carries.
 *
 * <pre>
 * "jcl" (3) | version (1) | flags (1) | log2 of the ring size (1) | triplet (16) | label (34)
 * </pre>
 *
 * <p>A rejection has the first five bytes of the first layout, and then the code of a {@link Rejection}.
 *
 * @param maps whether the sender can map a peer's region
 * @param connection the random number, which the sender's handles of exposed memory repeat
 * @param label null unless the hello is labelled
 */
record Hello(
        boolean stream,
        boolean maps,
        int ringSize,
        int maxMessageSize,
        long connection,
        RemoteRegion region,
        @Nullable ByteBuffer label) {
    static final int LABEL_BYTES = 34;

    private static final int MAGIC = 0x6a63_686e;
    private static final byte VERSION = 1;
    private static final int PREFIX_BYTES = 6;
    private static final int BYTES = 22 + RemoteRegion.TRIPLET_BYTES;
    private static final int LABELLED_MAGIC_AND_VERSION = 0x6a63_6c00 | VERSION;
    static final int LABELLED_BYTES = PREFIX_BYTES + RemoteRegion.TRIPLET_BYTES + LABEL_BYTES;
    private static final int STREAM = 1;
    private static final int MAPS = 2;

    /** Why a listener has rejected a request. */
    enum Rejection {
        FORMAT(1, "it does not understand this side's version of the channel format"),
        WANTS_STREAM(2, "it accepts byte streams, not message channels; use connectStream"),
        WANTS_MESSAGES(3, "it accepts message channels, not byte streams; use connect"),
        BACKLOG(4, "its backlog of connections that have not been accepted is full"),
        SHORTAGE(5, "it lacks the memory or file descriptors for another channel; see the server's log"),
        CLOSED(6, "it has closed"),
        DECLINED(7, "it does not know the TCP connection that was offered, or cannot move it to jdapl");

        private final byte code;
        private final String reason;

        Rejection(int code, String reason) {
            this.code = (byte) code;
            this.reason = reason;
        }

        byte[] encode() {
            return prefix(PREFIX_BYTES).put(code).array();
        }

        boolean isIn(byte[] data) {
            return hasMagic(data) && data[PREFIX_BYTES - 1] == code;
        }

        static String describe(byte[] data) {
            if (!hasMagic(data)) {
                return "the program at that address is not a channel listener, and has rejected the request";
            }
            return Arrays.stream(values())
                    .filter(each -> each.isIn(data))
                    .map(each -> "the listener has rejected the request, because " + each.reason)
                    .findAny()
                    .orElse("the listener has rejected the request");
        }
    }

    byte[] encode() {
        byte flags = (byte) ((stream ? STREAM : 0) | (maps ? MAPS : 0));
        if (label != null) {
            return ByteBuffer.allocate(LABELLED_BYTES)
                    .putInt(LABELLED_MAGIC_AND_VERSION)
                    .put(flags)
                    .put((byte) Integer.numberOfTrailingZeros(ringSize))
                    .put(region.toTriplet())
                    .put(label.duplicate())
                    .array();
        }
        return prefix(BYTES)
                .put(flags)
                .putInt(ringSize)
                .putInt(maxMessageSize)
                .putLong(connection)
                .put(region.toTriplet())
                .array();
    }

    /** Returns null unless the request is for a reliable connection, and has a valid hello. */
    static @Nullable Hello of(ConnectionRequest request) {
        return request.serviceType() == ServiceType.RELIABLE ? decode(request.privateData()) : null;
    }

    /** Returns null unless the data is a valid hello of this version. */
    static @Nullable Hello decode(byte[] data) {
        ByteBuffer bytes = ByteBuffer.wrap(data);
        Hello hello;
        if (data.length >= LABELLED_BYTES && bytes.getInt() == LABELLED_MAGIC_AND_VERSION) {
            byte flags = bytes.get();
            int ringSize = 1 << Math.min(Byte.toUnsignedInt(bytes.get()), Integer.SIZE - 1);
            ByteBuffer label = bytes.slice(LABELLED_BYTES - LABEL_BYTES, LABEL_BYTES);
            hello = new Hello((flags & STREAM) != 0, (flags & MAPS) != 0, ringSize, 0, 0, triplet(bytes), label);
        } else if (data.length >= BYTES && hasMagic(data) && data[Integer.BYTES] == VERSION) {
            byte flags = bytes.position(PREFIX_BYTES - 1).get();
            hello = new Hello(
                    (flags & STREAM) != 0,
                    (flags & MAPS) != 0,
                    bytes.getInt(),
                    bytes.getInt(),
                    bytes.getLong(),
                    triplet(bytes),
                    null);
        } else {
            return null;
        }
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

    private static RemoteRegion triplet(ByteBuffer bytes) {
        byte[] triplet = new byte[RemoteRegion.TRIPLET_BYTES];
        bytes.get(triplet);
        return RemoteRegion.fromTriplet(triplet);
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
