package org.jdapl.internal.scif.shm;

import org.jdapl.internal.common.device.work.WorkRequest;

/**
 * One end of a single-producer, single-consumer ring: a counter, slots, and a bulk area for chunks that fit no slot.
 *
 * <pre>
 * counter (128 bytes): the number of slots that the reader has consumed
 * slot:   0  header, written last: sequence number (32 bits), chunk length (24), kind (6), placed (1), solicited (1)
 *         8  a SHORT_SEND's bytes; a PLACED_SEND's place; for the other kinds, the length of the whole operation
 *        16  remote address; for a datagram, its Q_Key
 *        24  remote or invalidated key, immediate data, or a datagram's source queue pair
 *        32  the chunk if it fits, or its place if it is placed; for an atomic operation, its operand and its replacement
 * </pre>
 *
 * <p>A small message thus shares a cache line with its header. A short send takes only the bytes that it needs, in
 * steps of 16, so a stream moves several messages in each line. Other slots take 128 bytes. A header may therefore fall
 * on the bytes of an old message, so the writer clears the next header before it publishes a slot. Both ends compute
 * the position of a slot from the lengths before it.
 *
 * <p>They compute the position of a bulk chunk in the same way, until the writer starts to <em>place</em> chunks, which
 * it does only for a reader that has announced the feature. A place is an offset into the bulk area, and then on into
 * the {@link BulkExtension}. The reader checks each place.
 */
public abstract class Ring {
    /** A whole message of at most {@link #MAX_SHORT} bytes. */
    public static final int SHORT_SEND = 1;

    public static final int SEND = 2;
    public static final int WRITE = 3;
    public static final int READ = 4;
    public static final int IMMEDIATE = 5;
    public static final int RESPONSE = 6;
    public static final int DATAGRAM = 7;
    public static final int FETCH_AND_ADD = 8;
    public static final int COMPARE_AND_SWAP = 9;
    public static final int SEND_WITH_INVALIDATE = 10;

    /** A whole message in one placed chunk. Its slot takes 16 bytes. */
    public static final int PLACED_SEND = 11;

    /** Added to the kind of a slot that holds the place of its chunk. */
    static final int PLACED = 0x40;

    /** Added to the kind of a message that is solicited. */
    static final int SOLICITED = 0x80;

    public static final int MAX_CHUNK = 32 << 10;
    static final int SLOT_BYTES = 128;
    public static final int MAX_SHORT = SLOT_BYTES - Long.BYTES;

    protected static final int SHORT_BYTES = 8;
    protected static final int TOTAL = 8;
    protected static final int SEND_PLACE = 8;
    protected static final int ADDRESS = 16;
    protected static final int TAG = 24;
    protected static final int OPERAND = 32;
    protected static final int CHUNK_PLACE = 32;
    protected static final int REPLACEMENT = 40;

    protected static final int SLOT_STEP = 16;
    protected static final int LINE = 64;

    private static final int INLINE = 32;

    protected final long counter;

    protected final int slotBytes;
    protected final int bulkBytes;
    protected final long bulk;

    private final long slots;
    private final long slotMask;

    // The bulk memory that chunks cycle through. Only a writer that places its chunks moves it.
    protected long window;
    protected int windowBytes;

    /** The number of slots that this end has written or read. */
    protected long position;

    /** The bytes of those slots. */
    protected long slotPosition;

    /** The bulk bytes that this end has written or read, padding included. */
    protected long bulkPosition;

    /** The sizes of a ring, both powers of two, with at least 32 slots. The last slot may run past the slot area, so a spare slot follows. */
    record Shape(int slots, int bulkBytes) {
        long bytes() {
            return SLOT_BYTES * (2L + slots) + bulkBytes;
        }
    }

    Ring(long base, Shape shape) {
        counter = base;
        slotBytes = SLOT_BYTES * shape.slots();

        bulkBytes = shape.bulkBytes();
        slots = base + SLOT_BYTES;
        slotMask = slotBytes - 1L;
        bulk = slots + slotBytes + SLOT_BYTES;
        window = bulk;
        windowBytes = bulkBytes;
    }

    public static int kind(long header) {
        return (int) (header >>> 56) & ~(SOLICITED | PLACED);
    }

    /** Tells whether a slot is of a kind, and has neither of the bits that may be added to a kind. */
    public static boolean isExactly(int kind, long header) {
        return header >>> 56 == kind;
    }

    public static boolean isSolicited(long header) {
        return header < 0;
    }

    /** Returns the kind, with the solicited bit set if the request asks for that. */
    public static int marked(int kind, WorkRequest request) {
        return request.isSolicited() ? kind | SOLICITED : kind;
    }

    public static int chunkLength(long header) {
        return (int) (header >>> Integer.SIZE) & 0xff_ffff;
    }

    public final long position() {
        return position;
    }

    /** Returns where the bytes of a short send lie. */
    public final long shortBytes() {
        return slot() + SHORT_BYTES;
    }

    /** Returns where the current slot's chunk lies, given its length of at most {@link #MAX_CHUNK}. */
    public final long chunk(int length) {
        return isInline(length) ? slot() + INLINE : window + (bulkStart(length) & (windowBytes - 1));
    }

    protected static boolean isInline(int length) {
        return length <= SLOT_BYTES - INLINE;
    }

    protected final long slot() {
        return slotAt(slotPosition);
    }

    protected final long slotAt(long bytePosition) {
        return slots + (bytePosition & slotMask);
    }

    protected static int shortSlotBytes(int length) {
        return (SHORT_BYTES + length + SLOT_STEP - 1) & -SLOT_STEP;
    }

    protected final long header(int kind, int length) {
        return ((long) kind << 56) | ((long) length << Integer.SIZE) | ((position + 1) & 0xffff_ffffL);
    }

    protected final long bulkPositionAfter(int length) {
        return isInline(length) ? bulkPosition : bulkStart(length) + ((length + LINE - 1) & -LINE);
    }

    /** A chunk that would wrap around starts at the beginning of the window instead. */
    private long bulkStart(int length) {
        long toEnd = windowBytes - (bulkPosition & (windowBytes - 1));
        return length <= toEnd ? bulkPosition : bulkPosition + toEnd;
    }
}
