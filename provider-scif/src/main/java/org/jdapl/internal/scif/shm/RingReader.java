package org.jdapl.internal.scif.shm;

import org.jdapl.internal.common.buffer.RawMemory;

/** The reading end of a ring. The peer can change a slot at any time, so each field is read once and then checked. */
public final class RingReader extends Ring {
    private static final int PREFETCH_BYTES = 8 * LINE;

    private long prefetched;

    @SuppressWarnings("UnusedVariable") // Without it the JIT would drop the loads.
    private long prefetchedSum;

    RingReader(long base, Shape shape) {
        super(base, shape);
    }

    /** Returns the header of the next slot, or 0 if it has not been published. */
    public long peek() {
        long header = RawMemory.getLongAcquire(slot());
        return (int) header == (int) (position + 1) ? header : 0;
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

    /** Gives a slot, and its chunk if it had one, back to the writer. */
    public void release(int chunkLength) {
        bulkPosition = bulkPositionAfter(chunkLength);
        slotPosition += SLOT_BYTES;
        position++;
        acknowledge();
    }

    /** Passes a short send. Its slot goes back with the next release or {@link #acknowledge}. */
    public void passShort(int length) {
        slotPosition += shortSlotBytes(length);
        position++;
    }

    /** Gives back all that has been passed. A writer that waits for it makes each call a cache miss. */
    public void acknowledge() {
        RawMemory.putLongRelease(counter, position);
    }

    public int slotCount() {
        return slotCount;
    }

    /** Loads the lines ahead in one go, so that their cache misses overlap. Java has no instruction for that. */
    public void prefetch() {
        if (slotPosition + LINE >= prefetched) {
            long at = Math.max(prefetched, (slotPosition + LINE) & -LINE);
            prefetched = at + PREFETCH_BYTES;
            for (; at < prefetched; at += LINE) {
                prefetchedSum += RawMemory.getLong(slotAt(at));
            }
        }
    }
}
