package org.jdapl.internal.channel.ring;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.os.NotInlined;

/**
 * The writer's place in a ring: it finds room for {@link Records} and publishes them. A subclass says where the bytes go,
 * and how credit comes back. It is its own lock, which guards all of it.
 *
 * <p>The writer need not use the whole ring. It wraps at the end of its <em>window</em>, and the positions that it skips
 * count as written.
 */
@SuppressWarnings("ReachabilityFenceUsage") // No access to the memory follows an exception.
abstract class RecordCursor extends QueueLock {
    private static final int PREFETCH_STEP = 20 * Records.LINE;
    private static final int PREFETCHED_BELOW = 512;

    /** The ring, or its copy from which writes are posted. Its indexes are the ring's offsets. */
    final ByteBuffer bytes;

    final long address;
    final int capacity;
    final int ringSize;

    long position;

    /** A record that ends at or before this position needs no further check. It is -1 to force those checks. */
    long limit = -1;

    int window;

    private long prefetchDue;

    /** The largest valid credit so far. */
    private long credit;

    RecordCursor(ByteBuffer bytes, int capacity, int ringSize) {
        this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
        address = RawMemory.addressOf(bytes);
        this.capacity = capacity;
        this.ringSize = ringSize;
        window = ringSize;
    }

    /** Returns the credit that the peer has stated, which is not to be trusted. This needs no lock. */
    abstract long statedCredit();

    /** Returns the position beyond which no credit is valid. */
    abstract long creditBound();

    /** Called after each record but a wrap. */
    abstract void published();

    /** Called before a record that does not take the short way. */
    void resuming() {}

    /** Called after a wrap, with the position after its header. */
    void wrapped(long end) {}

    /**
     * Called whenever room for a record has been found the long way, with the position after that record. Returns a
     * position by which that must happen again.
     */
    long roomFound(long end) {
        return Long.MAX_VALUE;
    }

    /** Reports that the peer has broken the protocol. */
    abstract void invalidCredit(long stated);

    final long credit() {
        return credit;
    }

    /** Tells whether a record fits, and wraps if it fits only then. */
    final boolean findRoom(int length) {
        resuming();
        long stated = statedCredit();
        if (stated > creditBound()) {
            invalidCredit(stated);
            return false;
        }
        credit = Math.max(credit, stated);
        long start = startOf(position, length);
        if (!fits(start, length, credit)) {
            return false;
        }
        if (start != position) {
            // The start of the ring holds a header of the last lap, whose tag is wrong.
            long end = position + Records.HEADER_BYTES;
            storeHeader(Records.WRAP, 0);
            position = start;
            wrapped(end);
        }
        long due = roomFound(Records.next(position, length));
        limit = Math.min(due, Math.min(credit + capacity, lapStart(position) + window) - Records.RESERVE);
        return true;
    }

    /** Tells whether the longest record would fit. Without the lock, the answer is a hint. */
    final boolean hasRoomForAny() {
        int length = Records.maxPayload(ringSize);
        return fits(startOf(position, length), length, Math.max(credit, statedCredit()));
    }

    /** Prepares a record that fits, and returns the index of its payload. */
    final int open(int length) {
        long next = Records.next(position, length);
        clearHeader(address + offsetOf(next), next);
        return offsetOf(Records.payload(position, length));
    }

    /** Copies a payload to an index that {@link #open} gave. */
    final void fill(int at, ByteBuffer source, int index, int length) {
        if (length >= PayloadCopy.INTERLEAVED_FROM && window > ringSize) {
            PayloadCopy.toUncached(source, index, length, bytes, at);
        } else {
            bytes.put(at, source, index, length);
        }
    }

    /** Publishes the record that {@link #open} has prepared. */
    final void publish(int type, int length) {
        storeHeader(type, length);
        position = Records.next(position, length);
        afterPublish(length);
    }

    /**
     * Opens, fills and publishes a whole message that fits. Where a CPU may not bypass stores speculatively, a load waits for
     * the addresses of all earlier stores. So this reads each field once, before any store.
     */
    final void publishCopy(ByteBuffer source, int index, int length) {
        long at = position;
        int offset = offsetOf(at);
        long header = address + offset;
        long next = Records.next(at, length);
        if (PayloadCopy.isShort(length)) {
            PayloadCopy.words(source, index, length, header + Records.HEADER_BYTES);
        } else {
            fill(offset + (int) (Records.payload(at, length) - at), source, index, length);
        }
        clearHeader(header + (next - at), next);
        RawMemory.putLongRelease(header, Records.header(at, Records.WHOLE, length));
        Reference.reachabilityFence(bytes);
        position = next;
        afterPublish(length);
    }

    /** Publishes a record with no payload, for which {@link Records#RESERVE} has kept room. */
    final void publishMark(int type) {
        resuming();
        open(0);
        publish(type, 0);
    }

    final int offsetOf(long at) {
        return (int) at & (capacity - 1);
    }

    final long lapStart(long at) {
        return at & -capacity;
    }

    /**
     * Makes sure that a place holds no header for its position. A record takes the line that it ends in from the reader anyway,
     * and a load from that line would move it twice. A new line is better left with the reader, which looks there next.
     */
    private static void clearHeader(long place, long at) {
        if ((at & (Records.LINE - 1)) != 0 || RawMemory.getInt(place) == Records.tag(at)) {
            RawMemory.putLong(place, 0);
        }
    }

    private void afterPublish(int length) {
        published();
        if (position > prefetchDue && length < PREFETCHED_BELOW) {
            SlowPaths.prefetch(this);
        }
    }

    /** Stores into some free lines ahead, so that their misses overlap. Short records would meet them one by one. */
    private void prefetch() {
        long start = Math.max(prefetchDue + PREFETCH_STEP, (position + Records.LINE) & -Records.LINE);
        if (start + PREFETCH_STEP <= limit) {
            long first = address + offsetOf(start);
            for (int line = 0; line < PREFETCH_STEP; line += Records.LINE) {
                RawMemory.putLong(first + line, 0);
            }
            Reference.reachabilityFence(bytes);
        }
        prefetchDue = start;
    }

    private void storeHeader(int type, int length) {
        RawMemory.putLongRelease(address + offsetOf(position), Records.header(position, type, length));
        Reference.reachabilityFence(bytes);
    }

    private long startOf(long at, int length) {
        return Records.next(at, length) + Records.RESERVE <= lapStart(at) + window ? at : lapStart(at) + capacity;
    }

    private boolean fits(long start, int length, long freed) {
        return Records.next(start, length) + Records.RESERVE <= freed + capacity;
    }

    /** See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class SlowPaths extends NotInlined {
        static void prefetch(RecordCursor cursor) {
            cursor.prefetch();
        }
    }
}
