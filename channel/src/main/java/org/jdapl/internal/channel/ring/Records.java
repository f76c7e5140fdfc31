package org.jdapl.internal.channel.ring;

/**
 * The layout of the records in a ring, in version 1 of the format. A record starts at a multiple of 8 with a little-endian
 * header of 64 bits:
 *
 * <pre>
 * bits 0 to 31   the tag: the low bits of the record's position, with bit 0 set
 *     32 to 59   the length of the payload
 *     60 to 63   the type
 * </pre>
 *
 * <p>A <em>position</em> counts bytes from the start of the connection, and modulo the ring's capacity it is an offset.
 * The tag tells a header from what an earlier lap has left, so nobody clears the ring. The writer only makes sure
 * that the place of the next header does not hold the right tag by chance.
 *
 * <p>A short payload follows its header. A long one starts at the next cache line, so that the reader, which spins on the
 * header, does not take the payload's first line from the writer.
 */
public final class Records {
    public static final int HEADER_BYTES = 8;

    /** A whole message, or a part of a byte stream. */
    public static final int WHOLE = 0;

    /** Announces a message that follows in fragments. The payload is its length, in 8 bytes. */
    public static final int BEGIN = 1;

    public static final int FRAGMENT = 2;

    /** The sender has given up the message that it had begun. */
    public static final int CANCEL = 3;

    /** The next record is at the start of the ring. */
    public static final int WRAP = 4;

    /** No record follows. */
    public static final int END = 5;

    /** The room that stays free behind each record, for a CANCEL, an END or a WRAP, and the header after those. */
    static final int RESERVE = 3 * HEADER_BYTES;

    static final int LINE = 64;

    private static final int LONG_PAYLOAD = 128;
    private static final int LENGTH_SHIFT = 32;
    private static final int TYPE_SHIFT = 60;
    private static final int LENGTH_MASK = (1 << (TYPE_SHIFT - LENGTH_SHIFT)) - 1;

    private Records() {}

    /** Returns the longest payload in a ring of which the writer uses a given size. */
    public static int maxPayload(int ringSize) {
        return ringSize / 4;
    }

    /** Returns how many bytes the reader frees before it returns credit. */
    static int creditStep(int ringSize) {
        return ringSize / 8;
    }

    public static long header(long position, int type, int length) {
        return (long) type << TYPE_SHIFT | (long) length << LENGTH_SHIFT | Integer.toUnsignedLong(tag(position));
    }

    static int tag(long position) {
        return (int) position | 1;
    }

    public static int type(long header) {
        return (int) (header >>> TYPE_SHIFT);
    }

    public static int length(long header) {
        return (int) (header >>> LENGTH_SHIFT) & LENGTH_MASK;
    }

    /** Tells with one comparison whether a record is {@link #WHOLE} and has at most a given length. */
    public static boolean isWholeWithin(long header, int maxLength) {
        return header >>> LENGTH_SHIFT <= maxLength;
    }

    /** Returns the position of a record's payload. */
    public static long payload(long position, int length) {
        return length < LONG_PAYLOAD ? position + HEADER_BYTES : (position + LINE) & -LINE;
    }

    /** Returns the position after a record. */
    public static long next(long position, int length) {
        return (payload(position, length) + length + HEADER_BYTES - 1) & -HEADER_BYTES;
    }
}
