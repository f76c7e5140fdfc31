package org.jdapl.internal.scif;

import org.jdapl.internal.common.os.RawMemory;

/** The writing end of a ring. It reads the reader's counter only when asked, or out of room. */
final class RingWriter extends Ring {
    private final long[] bulkEnds;
    private long consumed;
    private long bulkConsumed;

    RingWriter(long base, Shape shape) {
        super(base, shape);
        bulkEnds = new long[shape.slots()];
    }

    /** Tells whether there is a slot, and room for a chunk. */
    boolean hasRoom(int length) {
        if (fits(length)) {
            return true;
        }
        readConsumed();
        return fits(length);
    }

    /** Returns how many slots the reader is done with. A counter that makes no sense is ignored. */
    long readConsumed() {
        long claimed = RawMemory.getLongAcquire(counter);
        if (claimed > consumed && claimed <= position) {
            consumed = claimed;
            bulkConsumed = bulkEnds[(int) (claimed - 1) & (slotCount - 1)];
        }
        return consumed;
    }

    void setOperands(long operand, long replacement) {
        RawMemory.putLong(slot() + OPERAND, operand);
        RawMemory.putLong(slot() + REPLACEMENT, replacement);
    }

    /** Publishes what has been copied to {@link #shortBytes}. */
    void publishShort(int kind, int length) {
        publish(header(kind, length));
    }

    /** Publishes what has been copied to {@link #chunk}. */
    void publish(int kind, int length, long total, long address, int tag) {
        long slot = slot();
        RawMemory.putLong(slot + TOTAL, total);
        RawMemory.putLong(slot + ADDRESS, address);
        RawMemory.putInt(slot + TAG, tag);
        bulkPosition = bulkPositionAfter(length);
        publish(header(kind, length));
    }

    private void publish(long header) {
        RawMemory.putLongRelease(slot(), header);
        bulkEnds[(int) position & (slotCount - 1)] = bulkPosition;
        position++;
    }

    private boolean fits(int length) {
        return position - consumed < slotCount && bulkPositionAfter(length) - bulkConsumed <= bulkBytes;
    }
}
