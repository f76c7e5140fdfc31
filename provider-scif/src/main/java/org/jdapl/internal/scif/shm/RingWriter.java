package org.jdapl.internal.scif.shm;

import org.jdapl.internal.common.buffer.BulkWindow;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.NotInlined;

/** The writing end of a ring. It caches the reader's counter, and reads it again only on demand or when out of room. */
public final class RingWriter extends Ring {
    /** The first words of several cache lines are cleared at a time, so that the misses of those lines overlap. */
    private static final int CLEARING = 1024;

    /** Slots that have touched no more than this are not worth a system call. */
    private static final int UNTRIMMED_SLOT_BYTES = 2048;

    /** The checkpoints divide the window into at most this many parts. */
    private static final int WINDOW_PARTS = 32;

    /** For each block of slots, the position at which it was last cleared. Slots had then reached the block before it. */
    private final long[] clearedAt;

    private final Checkpoints bulkEnds = new Checkpoints(WINDOW_PARTS);

    /** The byte position up to which the slots are free, and the first word of each cache line holds 0. */
    private long cleared = CLEARING;

    private long consumed;

    /** The bulk position up to which there is known to be room. */
    private long bulkLimit;

    private long nextCheckpoint;

    /** Whether slots say where their chunks lie. */
    private boolean placing;

    /** What turns the address of a chunk into its place. */
    private long placeBias;

    // The positions at the last call of trim, and at the last time that it freed pages
    private long bulkAtTrim;
    private long slotsAtTrim;
    private long bulkAtDiscard;
    private long slotsAtDiscard;

    RingWriter(long base, Shape shape) {
        super(base, shape);
        clearedAt = new long[slotBytes / CLEARING];
        bulkLimit = bulkBytes;
        placeBias = -bulk;
    }

    public boolean hasSlot() {
        return isSlotClear() || SlowPaths.tryClearAhead(this);
    }

    /** Tells whether there is a slot, and room for a chunk. */
    public boolean hasRoom(int length) {
        return hasSlot() && (bulkPositionAfter(length) <= bulkLimit || tryFreeBulk(length));
    }

    /** Returns the number of slots that the reader has consumed. A counter that is out of range is ignored. */
    public long readConsumed() {
        long claimed = RawMemory.getLongAcquire(counter);
        if (claimed > consumed && claimed <= position) {
            consumed = claimed;
        }
        return consumed;
    }

    /** Copies and publishes a message of at most {@link #MAX_SHORT} bytes from memory that cannot fault, if a slot is ready. */
    public boolean trySendShort(long source, int length) {
        if (!isSlotClear()) {
            return false;
        }
        RawMemory.copy(source, shortBytes(), length);
        publishShort(SHORT_SEND, length);
        return true;
    }

    /** Returns a count that grows by the bytes of each chunk in bulk memory, and also at each change of window. */
    public long bulkPosition() {
        return bulkPosition;
    }

    public boolean isPlacing() {
        return placing;
    }

    /** Makes all later slots say where their chunks lie. The reader must have announced that it understands them. */
    public void startPlacing() {
        placing = true;
    }

    /** Writes later chunks to a window of an extension. The reader has consumed all earlier chunks in that window. */
    public void useWindow(BulkWindow next, BulkExtension extension) {
        assert placing;
        boolean builtIn = next == BulkWindow.BUILT_IN;
        window = builtIn ? bulk : extension.address() + next.offset();
        windowBytes = builtIn ? bulkBytes : next.bytes();
        placeBias = builtIn ? -bulk : bulkBytes - extension.address();
        // Positions are taken modulo the window, and the chunks in the old window do not count against the new one.
        bulkPosition = (bulkPosition + windowBytes - 1) & -windowBytes;
        bulkLimit = bulkPosition + windowBytes;
        nextCheckpoint = bulkPosition;
    }

    /** Tells whether {@link #trim} has pages to free. */
    public boolean holdsPages() {
        return bulkPosition != bulkAtDiscard || slotPosition - slotsAtDiscard > UNTRIMMED_SLOT_BYTES;
    }

    /**
     * Frees the pages of the built-in bulk area and of the slots, if they have been idle since the last call. A freed
     * page reads as zeros, and so holds no header.
     *
     * @return whether pages remain
     */
    public boolean trim() {
        if (holdsPages() && bulkPosition == bulkAtTrim && readConsumed() == position) {
            if (slotPosition == slotsAtTrim) {
                Mapping.discardPages(slotAt(0), bulk + bulkBytes - slotAt(0));
                slotsAtDiscard = slotPosition;
            } else if (bulkPosition != bulkAtDiscard) {
                Mapping.discardPages(bulk, bulkBytes);
            }
            bulkAtDiscard = bulkPosition;
        }
        bulkAtTrim = bulkPosition;
        slotsAtTrim = slotPosition;
        return holdsPages();
    }

    public void setOperands(long operand, long replacement) {
        RawMemory.putLong(slot() + OPERAND, operand);
        RawMemory.putLong(slot() + REPLACEMENT, replacement);
    }

    /** Publishes what has been copied to {@link #shortBytes}. */
    public void publishShort(int kind, int length) {
        publish(header(kind, length), shortSlotBytes(length));
    }

    /** Publishes a whole message that is not short, and has been copied to the address that {@link #chunk} gave. */
    public void publishPlaced(long chunk, int length) {
        assert placing && length > MAX_SHORT;
        RawMemory.putLong(slot() + SEND_PLACE, chunk + placeBias);
        passChunk(length);
        publish(header(PLACED_SEND, length), SLOT_STEP);
    }

    /** Publishes what has been copied to {@link #chunk}. */
    public void publish(int kind, int length, long total, long address, int tag) {
        long slot = slot();
        RawMemory.putLong(slot + TOTAL, total);
        RawMemory.putLong(slot + ADDRESS, address);
        RawMemory.putInt(slot + TAG, tag);
        boolean placed = placing && !isInline(length);
        if (placed) {
            RawMemory.putLong(slot + CHUNK_PLACE, chunk(length) + placeBias);
        }
        passChunk(length);
        publish(header(placed ? kind | PLACED : kind, length), SLOT_BYTES);
    }

    private void passChunk(int length) {
        bulkPosition = bulkPositionAfter(length);
        if (bulkPosition >= nextCheckpoint) {
            nextCheckpoint = bulkPosition + windowBytes / WINDOW_PARTS;
            bulkEnds.add(position + 1, bulkPosition);
        }
    }

    private void publish(long header, int bytes) {
        // The next header must be clear. One that starts a line is, and a store there could miss, so that store goes to
        // this header instead. A branch would be mispredicted.
        long insideLine = -((slotPosition + bytes) & (LINE - 1)) >> (Long.SIZE - 1);
        RawMemory.putLong(slotAt(slotPosition + (bytes & insideLine)), 0);
        RawMemory.putLongRelease(slot(), header);
        position++;
        slotPosition += bytes;
        // Clearing now keeps it out of the next message's time.
        if (!isSlotClear()) {
            SlowPaths.tryClearAhead(this);
        }
    }

    /** The place of the next header must be free too. */
    private boolean isSlotClear() {
        return slotPosition + SLOT_BYTES < cleared;
    }

    /** Clears the next block, if the reader has consumed the slots that lay in it. Those end before the block after the next was cleared. */
    private boolean tryClearAhead() {
        int block = (int) (cleared / CLEARING);
        long needed = clearedAt[(block + 2) & (clearedAt.length - 1)];
        if (consumed < needed && readConsumed() < needed) {
            return false;
        }
        long start = slotAt(cleared);
        // A new file holds zeros, and its pages stay untouched until they are needed.
        if (cleared >= slotBytes) {
            for (int at = 0; at < CLEARING; at += LINE) {
                RawMemory.putLong(start + at, 0);
            }
        }
        clearedAt[block & (clearedAt.length - 1)] = position;
        cleared += CLEARING;
        return true;
    }

    private boolean tryFreeBulk(int length) {
        long freed = bulkEnds.reach(readConsumed());
        bulkLimit = Math.max(bulkLimit, (consumed == position ? bulkPosition : freed) + windowBytes);
        return bulkPositionAfter(length) <= bulkLimit;
    }

    /** See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class SlowPaths extends NotInlined {
        static boolean tryClearAhead(RingWriter writer) {
            return writer.tryClearAhead();
        }
    }
}
