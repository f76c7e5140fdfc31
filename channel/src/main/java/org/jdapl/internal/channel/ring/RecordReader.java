package org.jdapl.internal.channel.ring;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.os.NotInlined;
import org.jdapl.internal.common.os.VarHandles;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@link Records} of this side's ring. A thread reads between {@link #tryEnter} and {@link #leave}, and holds no
 * lock meanwhile, so it may run an application's handler. The peer can change the ring at any time, so each header is read
 * once, and each record is checked against the ring's bounds.
 */
@SuppressWarnings("ReachabilityFenceUsage") // No access to the memory follows an exception.
public final class RecordReader extends QueueLock {
    private static final VarHandle ENTERED = VarHandles.handle(MethodHandles.lookup(), "entered", boolean.class);
    private static final VarHandle ARRIVED = VarHandles.handle(MethodHandles.lookup(), "arrived", long.class);

    public static final int EMPTY = -1;
    public static final int NOT_PLAIN = -2;

    /** What stands for the skipped positions if no completions limit the reader. */
    private static final long UNLIMITED = Long.MAX_VALUE / 4;

    /** Takes the credit that the reader returns. */
    public interface CreditSink {
        void returnCredit(long position);
    }

    private final RingRegion own;
    private final ByteBuffer bytes;
    private final long address;
    private final int capacity;

    // These four are set before the first read.
    private RingRegion progress;
    private CreditSink credits = position -> {};
    private int creditStep;

    /** A writer goes beyond this offset only if it has found that it shares no cache with the reader. */
    private int ringSize;

    @SuppressWarnings("UnusedVariable") // The VarHandle uses it.
    private boolean entered;

    /** The last thread to have entered. */
    private @Nullable Thread visitor;

    private volatile boolean closed;

    /** The bytes that completions have reported. */
    private long arrived;

    /** The positions that wraps have left out. With {@link #arrived}, it gives the position up to which records are whole. */
    private long skipped;

    private long position;
    private long creditDue;

    /** A record that ends by this position lies in the ring, has arrived, and makes no credit due. */
    private long plainEnd;

    private long messages;
    private long payloadBytes;

    // Where payloadAhead has got to: a position, and the values that two of the fields above will have there.
    private long scanned;
    private long skippedAtScan;
    private long payloadAtScan;

    public RecordReader(RingRegion own) {
        bytes = own.ring().order(ByteOrder.LITTLE_ENDIAN);
        address = RawMemory.addressOf(bytes);
        capacity = own.capacity();
        this.own = own;
        progress = own;
    }

    /** Prepares to read records as soon as their headers show, and to report progress in the writer's region. */
    public void startMapped(int ringSize, RingRegion writers, CreditSink sink) {
        progress = writers;
        skipped = UNLIMITED;
        startStaged(ringSize, sink);
    }

    /** Prepares to read only the records that {@link #bytesArrived} has reported. */
    public void startStaged(int ringSize, CreditSink sink) {
        this.ringSize = ringSize;
        credits = sink;
        creditStep = Records.creditStep(ringSize);
        creditDue = creditStep;
    }

    /** Records a completed write of the peer. One thread at a time calls this. */
    public void bytesArrived(long count) {
        ARRIVED.setRelease(this, arrived + count);
    }

    public long messages() {
        return messages;
    }

    public long payloadBytes() {
        return payloadBytes;
    }

    /** Tells whether {@link #peek} finds a header, without touching a ring whose pages have been freed. */
    public boolean hasRecord() {
        return !own.restsAt(position) && peek() != 0;
    }

    /** Returns the header of the next record, or 0 if there is none. A thread that has not entered gets a hint. */
    public long peek() {
        long at = position;
        if (at >= (long) ARRIVED.getAcquire(this) + skipped) {
            return 0;
        }
        long header = RawMemory.getLongAcquire(address + offsetOf(at));
        Reference.reachabilityFence(bytes);
        return (int) header == Records.tag(at) ? header : 0;
    }

    /**
     * Returns the length of the next record if it is whole, has at most a given length, and needs no further check. Otherwise it
     * returns {@link #EMPTY} or {@link #NOT_PLAIN}. The caller has entered.
     */
    public int peekPlain(int maxLength) {
        long at = position;
        long header = RawMemory.getLongAcquire(address + offsetOf(at));
        Reference.reachabilityFence(bytes);
        if ((int) header != Records.tag(at)) {
            return EMPTY;
        }
        int length = Records.length(header);
        return Records.isWholeWithin(header, maxLength) && Records.next(at, length) <= plainEnd ? length : NOT_PLAIN;
    }

    /** Tells whether completions have reported bytes that do not start with a header. The caller has entered. */
    public boolean isGarbled() {
        return hasUnreadCompletions() && peek() == 0;
    }

    /** Tells whether a staged writer has sent bytes that have not been read. */
    public boolean hasUnreadCompletions() {
        long end = (long) ARRIVED.getAcquire(this) + skipped;
        return position < end && skipped < UNLIMITED;
    }

    /** Returns false if another thread is reading, or this one is. */
    public boolean tryEnter() {
        if (!tryLockBiased()) {
            return SlowPaths.tryEnter(this);
        }
        boolean free = markEntered();
        unlockBiased();
        return free;
    }

    public boolean isEntered() {
        return (boolean) ENTERED.getAcquire(this);
    }

    /** Makes every record {@link #NOT_PLAIN}, and tells whether no thread is reading, so that the ring may be freed. */
    public boolean close() {
        return call(() -> {
            closed = true;
            plainEnd = -1;
            return !isEntered();
        });
    }

    public boolean isClosed() {
        return closed;
    }

    public boolean isEnteredByThisThread() {
        return call(() -> isEntered() && visitor == Thread.currentThread());
    }

    public void leave() {
        try {
            report();
        } finally {
            ENTERED.setRelease(this, false);
        }
    }

    /** Tells whether the next record, which has a given length, lies inside the ring and has arrived. */
    public boolean holds(int length) {
        long next = Records.next(position, length);
        return next < (position & -capacity) + capacity && next <= arrived + skipped;
    }

    /** Returns the payload of the stream's records that have arrived and have not been taken. The caller has entered. */
    public long payloadAhead() {
        if (scanned <= position) {
            scanned = position;
            skippedAtScan = skipped;
            payloadAtScan = payloadBytes;
        }
        while (scanned - position <= capacity && scanned < (long) ARRIVED.getAcquire(this) + skippedAtScan) {
            long header = RawMemory.getLongAcquire(address + offsetOf(scanned));
            Reference.reachabilityFence(bytes);
            boolean wraps = Records.type(header) == Records.WRAP;
            if ((int) header != Records.tag(scanned)
                    || !(wraps || Records.isWholeWithin(header, Records.maxPayload(ringSize)))) {
                break;
            }
            long next = wraps ? (scanned & -capacity) + capacity : Records.next(scanned, Records.length(header));
            skippedAtScan += wraps ? next - scanned - Records.HEADER_BYTES : 0;
            payloadAtScan += wraps ? 0 : Records.length(header);
            scanned = next;
        }
        return payloadAtScan - payloadBytes;
    }

    /** Returns the ring as a read-only, big-endian buffer. */
    public ByteBuffer newView() {
        return bytes.asReadOnlyBuffer();
    }

    /** Returns the index of the next record's payload in a {@link #newView}. */
    public int indexOfPayload(int length) {
        return offsetOf(Records.payload(position, length));
    }

    /** Copies a part of the next record's payload, which the ring {@link #holds}. */
    public void copy(int length, int from, ByteBuffer target, int index, int count) {
        PayloadCopy.copy(bytes, indexOfPayload(length) + from, count, target, index, ringSize);
    }

    /** Returns the number in the next record, which the ring {@link #holds} with a length of 8. */
    public long number() {
        return bytes.getLong(indexOfPayload(Long.BYTES));
    }

    /** Moves past the next record. Its bytes stay untouched until {@link #releaseIfDue} or {@link #leave}. */
    public void skip(int length) {
        position = Records.next(position, length);
    }

    /** Counts a message that the application has been given. */
    public void countMessage(int length) {
        messages++;
        payloadBytes += length;
    }

    /** Skips and counts a record that is a whole message or a part of a stream, and returns the index of its payload. */
    public int takeMessage(int length) {
        int index = indexOfPayload(length);
        skip(length);
        countMessage(length);
        return index;
    }

    /** Follows a wrap. */
    public void wrap() {
        long start = (position & -capacity) + capacity;
        skipped += start - position - Records.HEADER_BYTES;
        position = start;
        // The writer counts on credit at the start of each lap.
        creditDue = start;
        report();
    }

    /** Lets the writer use the records that have been skipped, if there are enough of them. */
    public void releaseIfDue() {
        if (position >= creditDue) {
            SlowPaths.returnCredit(this);
        }
        long lapEnd = (position & -capacity) + capacity;
        plainEnd = closed ? -1 : Math.min(Math.min(creditDue, lapEnd) - 1, (long) ARRIVED.getAcquire(this) + skipped);
    }

    private boolean markEntered() {
        boolean free = !isEntered();
        if (free) {
            entered = true;
            // Storing a reference costs the collector's barrier, so the same one is not stored again.
            if (visitor != Thread.currentThread()) {
                visitor = Thread.currentThread();
            }
        }
        return free;
    }

    private void report() {
        progress.setProgress(position, messages);
        if (position >= creditDue) {
            releaseIfDue();
        }
    }

    private int offsetOf(long at) {
        return (int) at & (capacity - 1);
    }

    /** See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class SlowPaths extends NotInlined {
        static boolean tryEnter(RecordReader reader) {
            reader.lock();
            boolean free = reader.markEntered();
            reader.unlock();
            return free;
        }

        static void returnCredit(RecordReader reader) {
            reader.creditDue = reader.position + reader.creditStep;
            reader.progress.setProgress(reader.position, reader.messages);
            reader.credits.returnCredit(reader.position);
        }
    }
}
