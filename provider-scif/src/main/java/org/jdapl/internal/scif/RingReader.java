package org.jdapl.internal.scif;

import org.jdapl.internal.common.os.RawMemory;

/** The reading end of a ring. The peer can change a slot at any time, so each field is read once and then checked. */
final class RingReader extends Ring {
    RingReader(long base, Shape shape) {
        super(base, shape);
    }

    /** Returns the header of the next slot, or 0 if it has not been published. */
    long peek() {
        long header = RawMemory.getLongAcquire(slot());
        return (int) header == (int) (position + 1) ? header : 0;
    }

    long total() {
        return RawMemory.getLong(slot() + TOTAL);
    }

    long address() {
        return RawMemory.getLong(slot() + ADDRESS);
    }

    int tag() {
        return RawMemory.getInt(slot() + TAG);
    }

    long operand() {
        return RawMemory.getLong(slot() + OPERAND);
    }

    long replacement() {
        return RawMemory.getLong(slot() + REPLACEMENT);
    }

    /** Gives a slot, and its chunk if it had one, back to the writer. */
    void release(int chunkLength) {
        bulkPosition = bulkPositionAfter(chunkLength);
        RawMemory.putLongRelease(counter, ++position);
    }

    int slotCount() {
        return slotCount;
    }
}
