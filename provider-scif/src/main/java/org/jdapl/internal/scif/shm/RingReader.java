package org.jdapl.internal.scif.shm;

import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.work.PlainRequest;
import org.jdapl.internal.common.device.work.Registration;

/** The reading end of a ring. The peer can change a slot at any time, so each field is read once and then checked. */
public final class RingReader extends Ring {

    /** A batch ends after this many bytes, so that the writer gets its bulk memory back in parts. */
    private static final int BATCH_BYTES = 64 << 10;

    /** The address of the extension, or 0. */
    private long extension;

    RingReader(long base, Shape shape) {
        super(base, shape);
    }

    /** Returns the header of the next slot, or 0 if it has not been published. */
    public long peek() {
        long header = RawMemory.getLongAcquire(slot());
        return (int) header == (int) (position + 1) ? header : 0;
    }

    /** Loads the second cache line of the next slot, so that its miss overlaps with that of the header. */
    public void touchSecondLine() {
        long unused = RawMemory.getLongAcquire(slot() + LINE);
    }

    public long total() {
        return RawMemory.getLong(slot() + TOTAL);
    }

    public long address() {
        return RawMemory.getLong(slot() + ADDRESS);
    }

    public int tag() {
        return RawMemory.getInt(slot() + TAG);
    }

    public long operand() {
        return RawMemory.getLong(slot() + OPERAND);
    }

    public long replacement() {
        return RawMemory.getLong(slot() + REPLACEMENT);
    }

    public void setExtension(BulkExtension mapped) {
        extension = mapped.address();
    }

    /** Returns where the chunk of a slot of full size lies, or 0 if its place is invalid. Its length has been checked. */
    public long chunkOf(long header) {
        int length = chunkLength(header);
        return (header >>> 56 & PLACED) == 0
                ? chunk(length)
                : addressOf(RawMemory.getLong(slot() + CHUNK_PLACE), length);
    }

    /** Returns where the bytes of a {@link #SHORT_SEND} or {@link #PLACED_SEND} lie, or 0 if the slot is malformed. */
    public long message(long header) {
        int length = chunkLength(header);
        if (kind(header) == SHORT_SEND) {
            return length <= MAX_SHORT ? shortBytes() : 0;
        }
        return placedMessage(slot(), length);
    }

    /** Returns the current slot, and its chunk if it has one, to the writer. */
    public void release(int chunkLength) {
        bulkPosition = bulkPositionAfter(chunkLength);
        slotPosition += SLOT_BYTES;
        position++;
        acknowledge();
    }

    /** Moves past a {@link #message}. The next {@link #release} or {@link #acknowledge} returns its slot to the writer. */
    public void passMessage(long header) {
        slotPosition += kind(header) == SHORT_SEND ? shortSlotBytes(chunkLength(header)) : SLOT_STEP;
        position++;
    }

    /** Returns all consumed slots to the writer. Each call is a cache miss while the writer polls the counter. */
    public void acknowledge() {
        RawMemory.putLongRelease(counter, position);
    }

    /** Returns a bound on the slots of full size in flight. */
    public int slotCount() {
        return slotBytes / SLOT_BYTES;
    }

    /** Returns a bound on the slots of any size in flight. */
    public int maxInFlight() {
        return slotBytes / SLOT_STEP;
    }

    /**
     * Copies the next whole messages into consecutive receives, and moves past them. It stops at a slot of another kind than
     * the first, and at a receive that is not plain, is too short, or has other memory than the first.
     *
     * @param first a plain receive whose memory is open and cannot fault
     *
     * @return the bytes of the messages
     */
    public long copyMessages(long header, PlainRequest first, int limit) {
        return kind(header) == SHORT_SEND ? copyShortMessages(first, limit) : copyPlacedMessages(first, limit);
    }

    /** Like {@link #copyMessages}, for one short message whose header the caller has read. */
    public boolean tryCopyShort(long header, PlainRequest receive) {
        int length = chunkLength(header);
        if (!isExactly(SHORT_SEND, header) || length > MAX_SHORT || length > receive.length()) {
            return false;
        }
        RawMemory.copy(shortBytes(), receive.address(), length);
        receive.setReceived(length);
        slotPosition += shortSlotBytes(length);
        position++;
        return true;
    }

    /** The state stays in local variables, because each acquiring load makes the JIT compiler read all fields again. */
    private long copyShortMessages(PlainRequest first, int limit) {
        Registration memory = first.memory();
        PlainRequest receive = first;
        long at = slotPosition;

        long expected = header(SHORT_SEND, 0);
        long end = expected + beforeWrap(limit);
        long bytes = 0;
        do {
            long slot = slotAt(at);
            long length = lengthIn(RawMemory.getLongAcquire(slot), expected);
            if (length <= 0 || length > MAX_SHORT || length > receive.length() || receive.memory() != memory) {
                break;
            }
            RawMemory.copy(slot + SHORT_BYTES, receive.address(), length);
            receive.setReceived((int) length);
            receive = receive.next();
            bytes += length;
            at += shortSlotBytes((int) length);

        } while (++expected != end);
        position += expected - header(SHORT_SEND, 0);
        slotPosition = at;
        return bytes;
    }

    private long copyPlacedMessages(PlainRequest first, int limit) {
        PlainRequest receive = first;

        long bytes = 0;
        for (int left = limit; left > 0 && bytes < BATCH_BYTES; left--) {
            long length = lengthIn(RawMemory.getLongAcquire(slot()), header(PLACED_SEND, 0));
            long message = length > 0 && length <= receive.length() && receive.memory() == first.memory()
                    ? placedMessage(slot(), (int) length)
                    : 0;
            if (message == 0) {
                break;
            }
            RawMemory.copy(message, receive.address(), length);
            receive.setReceived((int) length);
            receive = receive.next();
            bytes += length;
            position++;
            slotPosition += SLOT_STEP;
        }
        return bytes;
    }

    /**
     * Returns a header's length, given what the header should be with a length of 0. If the sequence number or the kind
     * differs, the result is negative or beyond any chunk's length.
     */
    private static long lengthIn(long header, long expected) {
        return Long.rotateRight(header ^ expected, Integer.SIZE);
    }

    /** Limits a number of slots to those before the sequence number wraps around. */
    private long beforeWrap(int count) {
        return Math.min(count, (1L << Integer.SIZE) - ((position + 1) & 0xffff_ffffL));
    }

    private long placedMessage(long slot, int length) {
        return length <= MAX_CHUNK ? addressOf(RawMemory.getLong(slot + SEND_PLACE), length) : 0;
    }

    private long addressOf(long place, int length) {
        if (place < bulkBytes) {
            return place >= 0 && place <= bulkBytes - length ? bulk + place : 0;
        }
        return extension != 0 && place - bulkBytes <= BulkExtension.BYTES - length ? extension + place - bulkBytes : 0;
    }
}
