package org.jdapl.internal.scif.shm;

import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;

/** The writing end of a ring. It caches the reader's counter, and reads it again only on demand or when out of room. */
public final class RingWriter extends Ring {
    /** Several cache lines are cleared at a time, so that their misses overlap. */
    private static final int CLEARING = RESERVE / 2;

    private final long[] bulkEnds;

    /** The byte position up to which every possible place of a header holds 0. */
    private long cleared;

    private long consumed;
    private long bulkConsumed;
    private long bulkAtLastTrim;
    private boolean touched;

    RingWriter(long base, Shape shape) {
        super(base, shape);
        bulkEnds = new long[shape.slots()];
        cleared = slotBytes;
    }

    public boolean hasSlot() {
        return position - consumed < slotCount || position - readConsumed() < slotCount;
    }

    /** Tells whether there is a slot, and room for a chunk. */
    public boolean hasRoom(int length) {
        if (fits(length)) {
            return true;
        }
        readConsumed();
        return fits(length);
    }

    /** Returns the number of slots that the reader has consumed. A counter that is out of range is ignored. */
    public long readConsumed() {
        long claimed = RawMemory.getLongAcquire(counter);
        if (claimed > consumed && claimed <= position) {
            consumed = claimed;
            bulkConsumed = bulkEnds[(int) (claimed - 1) & (bulkEnds.length - 1)];
        }
        return consumed;
    }

    /** Frees the pages of the bulk area if it has been idle since the last call, and tells whether pages remain. */
    public boolean trim() {
        if (bulkPosition != bulkAtLastTrim) {
            bulkAtLastTrim = bulkPosition;
            touched = true;
        } else if (touched && readConsumed() == position) {
            Mapping.discardPages(bulk, bulkBytes);
            touched = false;
        }
        return touched;
    }

    public void setOperands(long operand, long replacement) {
        RawMemory.putLong(slot() + OPERAND, operand);
        RawMemory.putLong(slot() + REPLACEMENT, replacement);
    }

    /** Publishes what has been copied to {@link #shortBytes}. */
    public void publishShort(int kind, int length) {
        publish(header(kind, length), shortSlotBytes(length));
    }

    /** Publishes what has been copied to {@link #chunk}. */
    public void publish(int kind, int length, long total, long address, int tag) {
        long slot = slot();
        RawMemory.putLong(slot + TOTAL, total);
        RawMemory.putLong(slot + ADDRESS, address);
        RawMemory.putInt(slot + TAG, tag);
        bulkPosition = bulkPositionAfter(length);
        publish(header(kind, length), SLOT_BYTES);
    }

    private void publish(long header, int bytes) {
        RawMemory.putLongRelease(slot(), header);
        bulkEnds[(int) position & (bulkEnds.length - 1)] = bulkPosition;
        position++;
        slotPosition += bytes;
        // The header after the next must be clear by the time that the next is published.
        if (cleared - slotPosition <= SLOT_BYTES) {
            clearAhead();
        }
    }

    private void clearAhead() {
        long start = slotAt(cleared);
        for (int at = 0; at < CLEARING; at += SLOT_STEP) {
            RawMemory.putLong(start + at, 0);
        }
        cleared += CLEARING;
    }

    private boolean fits(int length) {
        return position - consumed < slotCount && bulkPositionAfter(length) - bulkConsumed <= bulkBytes;
    }
}
