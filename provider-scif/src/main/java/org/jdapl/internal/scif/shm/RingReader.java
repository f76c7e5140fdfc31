package org.jdapl.internal.scif.shm;

import org.jdapl.internal.common.buffer.RawMemory;

/** The reading end of a ring. The peer can change a slot at any time, so each field is read once and then checked. */
public final class RingReader extends Ring {
    private static final int PREFETCH_BYTES = 8 * LINE;

    private long prefetched;

    @SuppressWarnings("UnusedVariable") // Without this sum the JIT would drop the loads.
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

    /** Returns the current slot, and its chunk if it has one, to the writer. */
    public void release(int chunkLength) {
        bulkPosition = bulkPositionAfter(chunkLength);
        slotPosition += SLOT_BYTES;
        position++;
        acknowledge();
    }

    /** Moves past a short send. The next {@link #release} or {@link #acknowledge} returns its slot to the writer. */
    public void passShort(int length) {
        slotPosition += shortSlotBytes(length);
        position++;
    }

    /** Returns all consumed slots to the writer. Each call is a cache miss while the writer polls the counter. */
    public void acknowledge() {
        RawMemory.putLongRelease(counter, position);
    }

    public int slotCount() {
        return slotCount;
    }

    /** Loads the next cache lines together, so that their misses overlap. Java has no prefetch instruction. */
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
