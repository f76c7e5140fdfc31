package org.jdapl.internal.common.device.work;

import java.util.Arrays;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.concurrent.RingMath;
import org.jdapl.internal.common.device.address.DatagramSource;

/**
 * The send queue or the receive queue of one queue pair. Its work requests are numbered from 0 and finish in order. The
 * owner, which is a subclass, posts them, and the device reads and reports them. The completion queue's lock guards the
 * queue.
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
    private String failureCause = "";
    private long droppedDatagrams;

    protected WorkQueue(CompletionQueue completionQueue, int depth, int maxSegments) {
        this(completionQueue, depth, 0, maxSegments, 0);
    }

    /**
     * Creates a queue with spare slots and segments, for transfers that cross chunks. The spares take no heap until
     * such a transfer is posted.
     */
    protected WorkQueue(
            CompletionQueue completionQueue, int depth, int spareSlots, int maxSegments, int spareSegments) {
        this.completionQueue = completionQueue;
        this.depth = depth;
        this.maxSegments = maxSegments + spareSegments;
        capacity = depth + spareSlots;
        slots = new WorkRequest[RingMath.sizeFor(depth)];
        Arrays.setAll(slots, slot -> new WorkRequest(maxSegments));
    }

    public final CompletionQueue completionQueue() {
        return completionQueue;
    }

    /** Returns how many requests the application may have outstanding. */
    public final int depth() {
        return depth;
    }

    /**
     * Returns the depth plus the spare slots, for which a device must have room. A receive queue has no spare slots.
     */
    public final int capacity() {
        return capacity;
    }

    public final int maxSegments() {
        return maxSegments;
    }

    /** Returns how many requests have ever been posted. */
    public final long posted() {
        return posted;
    }

    /** Returns how many requests have ever finished, which is also the number of the oldest unfinished request. */
    public final long finished() {
        return finished;
    }

    /**
     * Tells whether a request has failed. The device then starts no more requests, and its further reports are ignored.
     */
    public final boolean hasFailed() {
        return failed;
    }

    public final WorkRequest get(long number) {
        return slots[(int) number & (slots.length - 1)];
    }

    /** Reports that the oldest unfinished request has succeeded. */
    public final void finishRequest() {
        assert isLocked();

        if (!failed) {
            WorkRequest request = get(finished++);
            report(request, request.operation(), CompletionStatus.SUCCESS, request.length(), 0);
        }
    }

    /** Returns the object in which the device describes a datagram's source, before it reports the receive. */
    public final DatagramSource datagramSource() {
        return datagramSource;
    }

    /** Tells whether the application has yet to take the events of some finished requests. */
    public boolean hasUntakenEvents() {
        return false;
    }

    /** Tells whether the owner needs to know which messages were solicited. */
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
        assert isLocked();
        if (!failed) {
            report(get(finished++), operation, CompletionStatus.SUCCESS, length, immediateData);
        }
    }

    /** Reports that the oldest unfinished request has failed, which puts the queue pair in the error state. */
    public final void fail(CompletionStatus status) {
        fail(status, "");
    }

    /**
     * Like {@link #fail(CompletionStatus)}, with what the device knows of the cause.
     *
     * @param cause a clause such as "the message has 100 bytes, and the receive only 64", or empty if the status is all
     *     that is known
     */
    public final void fail(CompletionStatus status, String cause) {
        assert isLocked();
        if (!failed) {
            failed = true;
            failureCause = cause;
            Operation operation = get(finished).operation();
            report(get(finished++), operation, status, 0, 0);
            onFailure(operation, status);
        }
    }

    /** Returns the cause that came with the last failure, which may be empty. */
    public final String failureCause() {
        return failureCause;
    }

    /** Counts datagrams that the device has dropped, on their way out of or into this queue. */
    public final void countDroppedDatagrams(long count) {
        assert isLocked();
        droppedDatagrams += count;
        onDatagramsDropped();
    }

    /** Is called after each {@link #countDroppedDatagrams}, under the lock, and must not block. */
    protected void onDatagramsDropped() {}

    /**
     * Tells whether a datagram whose receiver has no room is dropped at once, rather than holding up the sends behind
     * it.
     */
    public boolean dropsBlockedDatagrams() {
        return false;
    }

    public final long droppedDatagrams() {
        assert isLocked();
        return droppedDatagrams;
    }

    /** Posts the slot that {@code get(posted())} gave and the owner has filled. */
    protected final void commit() {
        assert isLocked();

        posted++;
    }

    /** Creates slots for the queue's whole capacity. */
    protected final void useSpareSlots() {
        assert isLocked();

        if (slots.length < capacity) {
            WorkRequest[] more = new WorkRequest[RingMath.sizeFor(capacity)];
            for (long number = finished; number < finished + more.length; number++) {
                more[(int) number & (more.length - 1)] =
                        number - finished < slots.length ? get(number) : new WorkRequest(maxSegments);
            }
            slots = more;
        }
    }

    /** Completes the unfinished requests as flushed. The queue pair has been stopped. */
    protected final void flush() {
        assert isLocked();

        while (finished < posted) {
            WorkRequest request = get(finished++);
            report(request, request.operation(), CompletionStatus.FLUSHED, 0, 0);
        }
    }

    /** Drops the unfinished requests with no report, because another queue has taken them over. */
    protected final void forgetUnfinished() {
        assert isLocked();

        finished = posted;
    }

    /** Flushes the queue and clears its failure, for a queue pair that is about to be restarted. */
    protected final void reset() {
        flush();
        failed = false;
    }

    protected abstract void report(
            WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData);

    /** Is called after the report of a failure, under the lock, and must not block. */
    protected abstract void onFailure(Operation operation, CompletionStatus status);

    private boolean isLocked() {
        return completionQueue.lock().isHeldByCurrentThread();
    }
}
