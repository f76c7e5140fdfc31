package org.jdapl.internal.openib.queue;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jspecify.annotations.Nullable;

/**
 * The send or the receive queue of a queue pair, guarded by its completion queue's lock. A work request's id is the side's
 * slot in that queue (31 bits, the first of them 0), a mark for the device's own requests (1), and the low bits of its number (32).
 */
abstract sealed class VerbsWorkQueue permits VerbsSendQueue, VerbsReceiveQueue {
    protected static final long MARKER = 1L << Integer.SIZE;

    private static final int SLOT_SHIFT = Integer.SIZE + 1;

    final WorkQueue work;
    final VerbsCompletionQueue queue;
    final VerbsCompletionQueue.Reservation seat;

    final VerbsQueuePair pair;

    /** How many have been given to the device. */
    protected long submitted;

    /** How many the device has accounted for, flushed ones included. */
    protected long accounted;

    protected boolean stopped;

    private final long firstId;
    private final List<Object> kept = new ArrayList<>(0);

    VerbsWorkQueue(VerbsQueuePair pair, WorkQueue work, int entries, @Nullable VerbsSrq shared) {
        this.pair = pair;
        this.work = work;
        queue = (VerbsCompletionQueue) work.completionQueue().onDevice();
        seat = queue.reserve(shared == null ? entries : shared.entries, work.waitsForSolicited(), shared);
        firstId = (long) seat.slot() << SLOT_SHIFT;
    }

    static int slotOf(long id) {
        return (int) (id >>> SLOT_SHIFT);
    }

    /** Takes an {@code ibv_wc}. */
    abstract void complete(long id, int status, long completion);

    /** Begins with the oldest unfinished request. The device holds none. */
    void start() {
        submitted = work.finished();
        accounted = submitted;
        stopped = false;
    }

    /** Submits no more. The queue pair is in the error state. */
    void stop() {
        stopped = true;
    }

    /** Keeps closed memory mapped if unfinished work names some. */
    void keepIfNeeded(Registration closed, Object memory) {
        for (long number = work.finished(); number < submitted; number++) {
            if (work.get(number).uses(closed)) {
                kept.add(memory);
                return;
            }
        }
    }

    /** Lets go of closed memory, once no completion of this side can be polled. */
    void dropKeptMemory() {
        kept.clear();
    }

    /** Tells whether the device is done with all that it was given. */
    boolean isDrained() {
        return accounted == submitted;
    }

    protected final long idOf(long number) {
        return firstId | (number & 0xffff_ffffL);
    }

    /** Deals with the oldest request not accounted for, which did not succeed. Flushed ones are the owner's to report. */
    protected final void failed(int status) {
        boolean first = work.finished() == accounted && !work.hasFailed();
        boolean flushed = status == VerbsAbi.IBV_WC_WR_FLUSH_ERR;
        // Devices differ in what they call these two, so we go by what we know.
        if (first && work.get(accounted).usesRevokedMemory() && !(flushed && pair.wasStoppedWhileSound())) {
            work.fail(CompletionStatus.LOCAL_PROTECTION);
        } else if (first && status == VerbsAbi.IBV_WC_LOC_QP_OP_ERR && this instanceof VerbsReceiveQueue) {
            work.fail(CompletionStatus.LOCAL_LENGTH);
        } else if (flushed) {
            pair.flushing();
        } else if (first) {
            work.fail(
                    work.get(accounted).operation() == Operation.BIND
                                    || work.get(accounted).operation() == Operation.UNBIND
                            ? CompletionStatus.BIND_FAILED
                            : translate(status));
        }
        accounted++;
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
