package org.jdapl.internal.common.device.work;

import java.util.Arrays;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.concurrent.RingMath;
import org.jdapl.internal.common.device.address.DatagramSource;

/**
 * The requests or the receives of one queue pair. They are numbered from 0 and finish in order. The owner, a subclass,
 * posts; the device reads and reports. Both hold the lock of the completion queue.
 */
public abstract class WorkQueue {
    private final CompletionQueue completionQueue;
    private final int depth;
    private final int maxSegments;
    private final int capacity;
    private final DatagramSource datagramSource = new DatagramSource();
    private WorkRequest[] slots;
    private long posted;
    private long finished;
    private boolean failed;

    protected WorkQueue(CompletionQueue completionQueue, int depth, int maxSegments) {
        this(completionQueue, depth, 0, maxSegments, 0);
    }

    /** Creates one with spare places and segments, for transfers that cross chunks. They cost the heap nothing until then. */
    protected WorkQueue(
            CompletionQueue completionQueue, int depth, int sparePlaces, int maxSegments, int spareSegments) {
        this.completionQueue = completionQueue;
        this.depth = depth;
        this.maxSegments = maxSegments + spareSegments;
        capacity = depth + sparePlaces;
        slots = new WorkRequest[RingMath.sizeFor(depth)];
        Arrays.setAll(slots, slot -> new WorkRequest(maxSegments));
    }

    public final CompletionQueue completionQueue() {
        return completionQueue;
    }

    /** Returns the most that are posted and unfinished as a rule. */
    public final int depth() {
        return depth;
    }

    /** Returns the most that can be, which a device must have room for. For receives it is the depth. */
    public final int capacity() {
        return capacity;
    }

    public final int maxSegments() {
        return maxSegments;
    }

    /** Returns how many have ever been posted. */
    public final long posted() {
        return posted;
    }

    /** Returns how many have ever finished, which is the number of the oldest unfinished one. */
    public final long finished() {
        return finished;
    }

    /** Tells whether one has failed. The device then starts no more, and its further reports are ignored. */
    public final boolean hasFailed() {
        return failed;
    }

    public final WorkRequest get(long number) {
        return slots[(int) number & (slots.length - 1)];
    }

    /** Reports that the oldest unfinished request has succeeded. */
    public final void finishRequest() {
        if (!failed) {
            WorkRequest request = get(finished++);
            report(request, request.operation(), CompletionStatus.SUCCESS, request.length(), 0);
        }
    }

    /** Returns where the device describes a datagram's sender, before it reports the receive. */
    public final DatagramSource datagramSource() {
        return datagramSource;
    }

    /** Tells whether the application has yet to take the events of some that have finished. */
    public boolean hasUntakenEvents() {
        return false;
    }

    /** Tells whether the owner needs to hear which messages were solicited. */
    public boolean waitsForSolicited() {
        return false;
    }

    /** Reports that a solicited message is among the receives reported so far to this completion queue. */
    public void solicited() {}

    /**
     * Reports that the oldest unfinished receive has been used.
     *
     * @param immediateData or the key that the message invalidated
     */
    public final void finishReceive(Operation operation, long length, int immediateData) {
        if (!failed) {
            report(get(finished++), operation, CompletionStatus.SUCCESS, length, immediateData);
        }
    }

    /** Reports that the oldest unfinished one has failed, which is the end of the queue pair. */
    public final void fail(CompletionStatus status) {
        if (!failed) {
            failed = true;
            Operation operation = get(finished).operation();
            report(get(finished++), operation, status, 0, 0);
            onFailure(operation, status);
        }
    }

    /** Posts the slot that {@code get(posted())} gave and the owner has filled. */
    protected final void commit() {
        posted++;
    }

    /** Makes slots for its whole capacity. */
    protected final void useSpareSlots() {
        if (slots.length < capacity) {
            WorkRequest[] more = new WorkRequest[RingMath.sizeFor(capacity)];
            for (long number = finished; number < finished + more.length; number++) {
                more[(int) number & (more.length - 1)] =
                        number - finished < slots.length ? get(number) : new WorkRequest(maxSegments);
            }
            slots = more;
        }
    }

    /** Flushes what is unfinished. The queue pair has been stopped. */
    protected final void flush() {
        while (finished < posted) {
            WorkRequest request = get(finished++);
            report(request, request.operation(), CompletionStatus.FLUSHED, 0, 0);
        }
    }

    /** Drops what is unfinished with no report, since another queue has taken it over. */
    protected final void forgetUnfinished() {
        finished = posted;
    }

    /** Flushes, and forgets a failure, for a queue pair that is about to be restarted. */
    protected final void reset() {
        flush();
        failed = false;
    }

    protected abstract void report(
            WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData);

    /** Follows the report of a failure. It must not block. */
    protected abstract void onFailure(Operation operation, CompletionStatus status);
}
