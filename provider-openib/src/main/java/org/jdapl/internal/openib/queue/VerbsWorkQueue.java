package org.jdapl.internal.openib.queue;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.ffi.VerbsAbi;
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

    /** Completes the oldest outstanding request, which failed. The owner of the work queue reports flushed requests. */
    protected final void completeWithError(int status) {
        boolean first = work.finished() == completed && !work.hasFailed();
        boolean flushed = status == VerbsAbi.IBV_WC_WR_FLUSH_ERR;
        // Devices differ in the status that they give for a revoked key and for a receive that is too short.
        if (first && work.get(completed).usesRevokedMemory() && !(flushed && queuePair.wasStoppedWithoutError())) {
            work.fail(CompletionStatus.LOCAL_PROTECTION);
        } else if (first && status == VerbsAbi.IBV_WC_LOC_QP_OP_ERR && this instanceof VerbsReceiveQueue) {
            work.fail(CompletionStatus.LOCAL_LENGTH);
        } else if (flushed) {
            queuePair.onFlush();
        } else if (first) {
            work.fail(
                    work.get(completed).operation() == Operation.BIND
                                    || work.get(completed).operation() == Operation.UNBIND
                            ? CompletionStatus.BIND_FAILED
                            : translate(status));
        }
        completed++;
    }

    private static CompletionStatus translate(int status) {
        return switch (status) {
            case VerbsAbi.IBV_WC_LOC_LEN_ERR -> CompletionStatus.LOCAL_LENGTH;
            case VerbsAbi.IBV_WC_LOC_QP_OP_ERR -> CompletionStatus.LOCAL_ENDPOINT;
            case VerbsAbi.IBV_WC_LOC_PROT_ERR, VerbsAbi.IBV_WC_LOC_ACCESS_ERR, VerbsAbi.IBV_WC_LOC_RDD_VIOL_ERR ->
                CompletionStatus.LOCAL_PROTECTION;
            case VerbsAbi.IBV_WC_BAD_RESP_ERR -> CompletionStatus.BAD_RESPONSE;
            case VerbsAbi.IBV_WC_REM_ACCESS_ERR -> CompletionStatus.REMOTE_ACCESS;
            case VerbsAbi.IBV_WC_REM_INV_REQ_ERR,
                    VerbsAbi.IBV_WC_REM_OP_ERR,
                    VerbsAbi.IBV_WC_REM_INV_RD_REQ_ERR,
                    VerbsAbi.IBV_WC_REM_ABORT_ERR -> CompletionStatus.REMOTE_RESPONDER;
            case VerbsAbi.IBV_WC_RNR_RETRY_EXC_ERR -> CompletionStatus.RECEIVER_NOT_READY;
            default -> CompletionStatus.TRANSPORT;
        };
    }
}
