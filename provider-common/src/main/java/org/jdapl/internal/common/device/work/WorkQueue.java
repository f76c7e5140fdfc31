package org.jdapl.internal.common.device.work;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.address.DatagramSource;

/**
 * The send queue or the receive queue of one queue pair. Its work requests are numbered from 0 and finish in order. The
 * owner, which is a subclass, posts them, and the device reads and reports them. The completion queue's lock guards the
 * queue.
 */
public abstract non-sealed class WorkQueue extends RequestRing {
    private final CompletionQueue completionQueue;
    private final int depth;
    private final int maxSegments;
    private final int capacity;
    private final DatagramSource datagramSource = new DatagramSource();
    private long finished;
    private long plainSuccesses;
    private long plainBytes;
    private int untakenEvents;
    private boolean needsSubmission = true;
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
        super(depth, maxSegments);
        this.completionQueue = completionQueue;
        this.depth = depth;
        this.maxSegments = maxSegments + spareSegments;
        capacity = depth + spareSlots;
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

    /** Reports that the oldest unfinished request has succeeded. */
    public final void finishRequest() {
        assert isLocked();

        if (failed) {
            return;
        }
        PlainRequest brief = plain(finished);
        if (brief.length == 0) {
            WorkRequest request = get(finished++);
            report(request, request.operation(), CompletionStatus.SUCCESS, request.length(), 0);
        } else if (brief.suppressed) {
            finishSuppressed(1, brief.length);
        } else {
            finishPlain(1, brief.length);
        }
    }

    /** Reports that all unfinished requests with a lower number have succeeded. */
    public final void finishRequestsBefore(long end) {
        assert isLocked();
        while (finished < end && !failed) {
            int count = 0;
            long bytes = 0;
            int most = (int) (end - finished);
            for (PlainRequest send = plain(finished);
                    count < most && send.suppressed && send.length != 0;
                    send = send.next) {
                bytes += send.length;
                count++;
            }

            if (count > 0) {
                finishSuppressed(count, bytes);
            } else {
                finishRequest();
            }
        }
    }

    /** Returns the object in which the device describes a datagram's source, before it reports the receive. */
    public final DatagramSource datagramSource() {
        return datagramSource;
    }

    /** Tells whether the application has yet to take the events of some finished requests. */
    public final boolean hasUntakenEvents() {
        assert isLocked();
        return untakenEvents > 0;
    }

    /** Lets the owner count the events that it queues, and those that the application takes. */
    public final void countUntakenEvents(int change) {
        assert isLocked();
        untakenEvents += change;
    }

    /** Lets a device that finds its receives by itself say when the owner may leave out {@code submitReceives}. */
    public final void setNeedsSubmission(boolean needed) {
        assert isLocked();
        needsSubmission = needed;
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
        if (failed) {
            return;
        }
        PlainRequest brief = plain(finished);
        if (operation == Operation.RECEIVE && brief.length != 0) {
            brief.setReceived((int) length);
            finishPlain(1, length);
        } else {
            report(get(finished++), operation, CompletionStatus.SUCCESS, length, immediateData);
        }
    }

    /**
     * Reports that the oldest unfinished requests have succeeded. They are plain and not suppressed, and no request has
     * failed. Each receive among them {@linkplain PlainRequest#setReceived has the length} of its message.
     */
    public final void finishPlain(int count, long bytes) {
        assert isLocked() && !failed;
        long first = finished;
        finished = first + count;
        plainSuccesses += count;
        plainBytes += bytes;
        reportPlain(first, count);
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

    protected final int untakenEvents() {
        return untakenEvents;
    }

    protected final boolean needsSubmission() {
        return needsSubmission;
    }

    /** Returns how many requests have succeeded in their plain form. {@link #report} has not seen those. */
    protected final long plainSuccesses() {
        return plainSuccesses;
    }

    /** Returns the bytes that those requests have moved. */
    protected final long plainBytes() {
        return plainBytes;
    }

    /** Creates slots for the queue's whole capacity. */
    protected final void useSpareSlots() {
        assert isLocked();

        grow(capacity, finished, maxSegments);
    }

    /** Completes the unfinished requests as flushed. The queue pair has been stopped. */
    protected final void flush() {
        assert isLocked();

        while (finished < posted()) {
            WorkRequest request = get(finished++);
            report(request, request.operation(), CompletionStatus.FLUSHED, 0, 0);
        }
    }

    /** Drops the unfinished requests with no report, because another queue has taken them over. */
    protected final void forgetUnfinished() {
        assert isLocked();

        finished = posted();
    }

    /** Flushes the queue and clears its failure, for a queue pair that is about to be restarted. */
    protected final void reset() {
        flush();
        failed = false;
    }

    protected abstract void report(
            WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData);

    /** Takes the place of {@link #report} for some plain requests. An owner that posts such overrides it. */
    protected void reportPlain(long first, int count) {
        throw new IllegalStateException("this queue has posted no plain request");
    }

    /** Takes the place of {@link #report} for some plain sends that were suppressed. */
    protected void reportSuppressed() {}

    /** Is called after the report of a failure, under the lock, and must not block. */
    protected abstract void onFailure(Operation operation, CompletionStatus status);

    @Override
    final boolean isLocked() {
        return completionQueue.lock().isHeldByCurrentThread();
    }

    private void finishSuppressed(int count, long bytes) {
        finished += count;
        plainSuccesses += count;
        plainBytes += bytes;
        reportSuppressed();
    }
}
