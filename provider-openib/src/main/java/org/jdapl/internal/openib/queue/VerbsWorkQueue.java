package org.jdapl.internal.openib.queue;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.WcStatus;
import org.jspecify.annotations.Nullable;

/**
 * The send queue or the receive queue of a QP, guarded by the lock of its completion queue. The id of a work request is:
 *
 * <pre>
 * bit 63       0, which tells it from the id of an SRQ's receive
 * bits 62..33  the slot of this work queue in its completion queue
 * bit 32       1 for a marker request (see {@link VerbsSendQueue})
 * bits 31..0   the low bits of the request's number in the {@link WorkQueue}
 * </pre>
 */
abstract sealed class VerbsWorkQueue permits VerbsSendQueue, VerbsReceiveQueue {
    protected static final long MARKER = 1L << Integer.SIZE;
    protected static final String REGION_CLOSED =
            "the operation's memory region was closed before the operation had finished";

    private static final int SLOT_SHIFT = Integer.SIZE + 1;

    final WorkQueue work;
    final VerbsCompletionQueue completionQueue;
    final VerbsQueuePair queuePair;
    protected final ContextOps ops;
    protected final QueueLock lock;

    /** The number of requests that have been posted to the device. */
    protected long submitted;

    /** The number of requests that the device has completed, including those that it flushed. */
    protected long completed;

    protected boolean stopped;

    private final VerbsCompletionQueue.Reservation reservation;
    private final long firstId;
    private final List<Object> retainedMemory = new ArrayList<>(0);

    VerbsWorkQueue(VerbsQueuePair queuePair, WorkQueue work, int entries, @Nullable VerbsSrq srq) {
        this.queuePair = queuePair;
        ops = queuePair.ops;
        this.work = work;
        completionQueue = (VerbsCompletionQueue) work.completionQueue().onDevice();
        lock = completionQueue.lock();
        reservation = completionQueue.reserve(srq == null ? entries : srq.entries(), work.waitsForSolicited(), srq);
        firstId = (long) reservation.slot() << SLOT_SHIFT;
    }

    static int slotOf(long id) {
        return (int) (id >>> SLOT_SHIFT);
    }

    final int qpNumber() {
        return queuePair.number();
    }

    /** Returns the address of the {@code ibv_cq} on which this queue's requests complete. */
    final long cq() {
        return reservation.hardwareCq().cq;
    }

    /** Returns the number of CQ entries that are reserved for this queue. */
    final int entries() {
        return reservation.entries();
    }

    final int slot() {
        return reservation.slot();
    }

    /** Handles a work completion, given the address of its {@code ibv_wc}. */
    abstract void complete(long id, int status, long completion);

    /**
     * Handles as many consecutive work completions as are successes of this queue's plain requests, and returns how many.
     * {@link #complete} handles any completion that this method leaves.
     */
    int completePlain(long firstCompletion, int available) {
        return 0;
    }

    /** Starts to receive completions from the completion queue. */
    final void attach() {
        completionQueue.attach(this);
    }

    final void detach() {
        completionQueue.detach(this);
    }

    /** Gives back the entries in the completion queue. The {@code ibv_qp} must have been destroyed. */
    final void releaseReservation() {
        completionQueue.release(reservation);
    }

    /** This is for {@code assert} statements. */
    final boolean holdsLock() {
        return lock.isHeldByCurrentThread();
    }

    final boolean hasFailed() {
        return work.hasFailed();
    }

    final void lockAndProgress() {
        completionQueue.lockAndProgress();
    }

    final void lockAndStop() {
        lock.run(this::stop);
    }

    /** Polls the completion queue once, and tells whether the device has completed all that it was given. */
    final boolean lockAndDrain() {
        lock.lock();
        try {
            completionQueue.progress();
            return isDrained();
        } finally {
            lock.unlock();
        }
    }

    /** Starts from the oldest unfinished request. The device must hold no request of this queue. */
    void start() {
        assert lock.isHeldByCurrentThread();
        submitted = work.finished();
        completed = submitted;
        stopped = false;
    }

    /** Stops posting to the device, because the QP is being flushed. */
    void stop() {
        assert lock.isHeldByCurrentThread();
        stopped = true;
    }

    /** Keeps a closed region mapped if an unfinished request uses it. See {@link VerbsCompletionQueue#regionClosed}. */
    void retainIfInUse(Registration closed, Object memory) {
        assert lock.isHeldByCurrentThread();
        for (long number = work.finished(); number < submitted; number++) {
            if (work.get(number).uses(closed)) {
                retainedMemory.add(memory);
                return;
            }
        }
    }

    /** Releases the memory of closed regions. Call this once no completion of this queue can be polled any more. */
    void dropRetainedMemory() {
        retainedMemory.clear();
    }

    boolean isDrained() {
        assert lock.isHeldByCurrentThread();
        return completed == submitted;
    }

    protected final long idOf(long number) {
        return firstId | (number & 0xffff_ffffL);
    }

    /** Tells whether a status means that the message did not fit into its receive. */
    protected boolean isReceiveTooShort(WcStatus status) {
        return false;
    }

    /**
     * Completes the oldest outstanding request, which failed. The owner of the work queue reports flushed requests.
     *
     * @param completion the address of the {@code ibv_wc}
     */
    protected final void completeWithError(WcStatus status, long completion) {
        boolean first = work.finished() == completed && !work.hasFailed();
        boolean flushed = status == WcStatus.WR_FLUSH_ERR;
        boolean unanswered = status == WcStatus.RETRY_EXC_ERR || status == WcStatus.RNR_RETRY_EXC_ERR;
        WorkRequest request = work.get(completed);
        // Devices differ in the status that they give for a revoked key.
        boolean mayBeTheCause = first && !unanswered && !(flushed && queuePair.wasStoppedWithoutError());
        VerbsWindow window = VerbsWindow.of(request);
        if (mayBeTheCause && window != null && window.isClosed()) {
            work.fail(CompletionStatus.BIND_FAILED, VerbsWindow.CLOSED + quote(completion));
        } else if (mayBeTheCause && request.usesRevokedMemory()) {
            work.fail(CompletionStatus.LOCAL_PROTECTION, REGION_CLOSED + quote(completion));
        } else if (flushed) {
            queuePair.onFlush();
        } else if (first && isReceiveTooShort(status)) {
            work.fail(
                    CompletionStatus.LOCAL_LENGTH,
                    "the receive has " + request.length()
                            + " bytes, and the message is longer; the device does not report the message's length"
                            + quote(completion));
        } else if (first) {
            work.fail(
                    VerbsWindow.isChangedBy(request.operation()) ? CompletionStatus.BIND_FAILED : status.translation(),
                    meaningFor(request, status) + quote(completion) + queuePair.linkRemark());
        }
        completed++;
    }

    protected static String quote(long completion) {
        return WcStatus.quote(
                RawMemory.getInt(completion + VerbsAbi.Wc.STATUS),
                RawMemory.getInt(completion + VerbsAbi.Wc.VENDOR_ERR));
    }

    private static String meaningFor(WorkRequest request, WcStatus status) {
        boolean send = request.operation() == Operation.SEND || request.operation() == Operation.SEND_WITH_INVALIDATE;
        return send && status.translation() == CompletionStatus.REMOTE_RESPONDER
                ? "the peer's device rejected the message of " + request.length()
                        + " bytes; only the peer is told the cause, so see the peer's events"
                : status.meaning();
    }
}
