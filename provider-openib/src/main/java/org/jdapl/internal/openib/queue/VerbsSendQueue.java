package org.jdapl.internal.openib.queue;

import java.util.Objects;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.work.PlainRequest;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.card.CardLimits;
import org.jdapl.internal.openib.card.Vendor;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.WcStatus;

/**
 * The send queue of a QP, with selective signaling. A suppressed request is posted unsignaled, so only a later
 * completion shows that it is done. At least one request in every half queue depth is signaled, so that the queue
 * cannot fill up. If the owner needs a report and no signaled request is outstanding, this class posts a
 * <em>marker</em>: a signaled RDMA write of zero bytes, which needs no key and which the peer does not notice.
 */
sealed class VerbsSendQueue extends VerbsWorkQueue permits IwarpSendQueue {
    private final int signalInterval;
    private final boolean datagrams;
    private final int qKey;
    private final int fenceFlag;
    private final int emptyKey;

    /**
     * Soft-RoCE executes a bind before earlier requests are acknowledged. If it retransmits those, it binds again and
     * fails.
     */
    private final boolean bindsMustWait;

    private final boolean inlinesSeveralSegments;
    private int maxInline;

    /** The number that follows the last submitted request that goes to the peer. */
    private long transfersEnd;

    /** The value that {@code completed} reaches once all signaled requests and markers have completed. */
    private long signaled;

    /** The owner needs a report of all requests with a lower number than this, including suppressed requests. */
    private long reportUpTo;

    /** The number of outstanding markers. */
    private int markers;

    VerbsSendQueue(VerbsQueuePair queuePair, QueuePairSpec spec, VerbsDeviceContext device) {
        super(queuePair, spec.requests(), spec.requests().capacity() + CardLimits.SPARE_SEND_SLOTS, null);
        datagrams = spec.type() == ServiceType.DATAGRAM;
        qKey = spec.qKey();
        bindsMustWait = device.isSoftRoce();
        inlinesSeveralSegments = device.inlinesSeveralSegments();
        emptyKey = device.isIwarp() ? WorkRequestList.IWARP_EMPTY_KEY : 0;
        // A UD QP has no reads to wait for and cannot carry a marker. For siw, see SiwSendQueue.
        boolean unordered = datagrams || device.vendor() == Vendor.SIW;
        fenceFlag = unordered ? 0 : VerbsAbi.IBV_SEND_FENCE;
        signalInterval = unordered ? 1 : Math.max(1, work.depth() / 2);
    }

    static VerbsSendQueue of(VerbsQueuePair queuePair, QueuePairSpec spec, VerbsDeviceContext device) {
        if (!device.isIwarp()) {
            return new VerbsSendQueue(queuePair, spec, device);
        }
        return device.vendor() == Vendor.SIW
                ? new SiwSendQueue(queuePair, spec, device)
                : new IwarpSendQueue(queuePair, spec, device);
    }

    void setMaxInline(int bytes) {
        maxInline = bytes;
    }

    void submit() {
        assert lock.isHeldByCurrentThread();
        while (!stopped && submitted < submittableEnd() && !work.hasFailed()) {
            if (!needsWindow(submitted)) {
                submitTransfers();
            } else if (!submitWindowChange(work.get(submitted))) {
                return;
            }
        }
    }

    /** Posts a plain send that is not in the work queue yet, if nothing is queued ahead of it. */
    boolean trySend(VerbsRegion memory, long address, int length, boolean suppressed) {
        assert lock.isHeldByCurrentThread();
        if (submitted != work.posted() || stopped || work.hasFailed()) {
            return false;
        }
        WorkRequestList wrList = completionQueue.wrList();
        long wr = wrList.setSingleSend(
                idOf(submitted), memory, address, length, plainFlags(submitted, memory, length, suppressed));
        if (!post(wr, wrList)) {
            return false;
        }

        transfersEnd = ++submitted;
        return true;
    }

    void reportAll() {
        assert lock.isHeldByCurrentThread();
        completionQueue.progress();
        reportUpTo = work.posted();
        postMarkerIfNeeded();
    }

    /** See {@link QueuePair#whenDelivered}. */
    void whenDelivered(Runnable action) {
        action.run();
    }

    /** Returns the number of the first request that cannot go to the device yet. */
    protected long submittableEnd() {
        return work.posted();
    }

    protected int opcodeFor(WorkRequest request) {
        return opcodeOf(request.operation());
    }

    /** Runs when the last outstanding marker has succeeded. */
    protected void onMarkersCompleted() {}

    @Override
    void start() {
        super.start();
        signaled = submitted;
    }

    /** Posts a last marker, because the first flushed request shows that all earlier unsignaled requests succeeded. */
    @Override
    void stop() {
        assert lock.isHeldByCurrentThread();
        if (!stopped && signaled < submitted) {
            postMarker(VerbsAbi.IBV_WR_RDMA_WRITE);
        }
        super.stop();
    }

    @Override
    boolean isDrained() {
        assert lock.isHeldByCurrentThread();
        return markers == 0 && completed >= Math.min(signaled, submitted);
    }

    @Override
    int completePlain(long firstCompletion, int available) {
        assert lock.isHeldByCurrentThread();
        int most = work.finished() == completed && !work.hasFailed()
                ? (int) Math.min(available, submitted - completed)
                : 0;
        int count = 0;
        long bytes = 0;
        for (PlainRequest send = work.plain(completed);
                count < most
                        && send.length() > 0
                        && !send.isSuppressed()
                        && isSuccessOf(completed + count, firstCompletion + (long) count * VerbsAbi.Wc.SIZE);
                send = send.next()) {
            bytes += send.length();
            count++;
        }
        if (count > 0) {
            completed += count;
            work.finishPlain(count, bytes);
            afterCompletion();
        }
        return count;
    }

    @Override
    void complete(long id, int status, long completion) {
        assert lock.isHeldByCurrentThread();
        completeRequest(id, status, completion);
        afterCompletion();
    }

    protected void completeRequest(long id, int status, long completion) {
        long number = completed;
        if (id == idOf(number)
                && status == VerbsAbi.IBV_WC_SUCCESS
                && number < submitted
                && work.finished() == number) {
            completed = number + 1;
            work.finishRequest();
        } else {
            completeUpTo(id, status, completion);
        }
    }

    /** Returns the number of the request that a completion names by its low bits. */
    protected final long numberOf(long id) {
        return completed + ((int) id - (int) completed);
    }

    private boolean isSuccessOf(long number, long completion) {
        return RawMemory.getLong(completion + VerbsAbi.Wc.WR_ID) == idOf(number)
                && RawMemory.getInt(completion + VerbsAbi.Wc.STATUS) == VerbsAbi.IBV_WC_SUCCESS;
    }

    private void afterCompletion() {
        if (submitted < work.posted()) {
            submit();
        }
        if (reportUpTo > completed) {
            postMarkerIfNeeded();
        }
    }

    private void completeUpTo(long id, int status, long completion) {
        // The requests before this completion were unsignaled, and succeeded. A stale completion changes nothing.
        long number = numberOf(id);
        boolean marker = (id & MARKER) != 0;
        boolean current = number >= completed && number < submitted + (marker ? 1 : 0);
        long succeeded = marker || status != VerbsAbi.IBV_WC_SUCCESS ? number : number + 1;
        if (current && completed < succeeded) {
            if (work.finished() == completed) {
                work.finishRequestsBefore(succeeded);
            }
            completed = succeeded;
        }
        if (marker) {
            completeMarker(status, completion);
        } else if (current && status != VerbsAbi.IBV_WC_SUCCESS) {
            completeWithError(WcStatus.of(status), completion);
        }
    }

    protected final void completeMarker(int status, long completion) {
        markers--;
        if (status != VerbsAbi.IBV_WC_SUCCESS) {
            reportFailure(WcStatus.of(status), completion);
        } else if (markers == 0) {
            onMarkersCompleted();
        }
    }

    /** Reports a failed completion that cannot be given to a request of the owner. */
    protected final void reportFailure(WcStatus status, long completion) {
        if (status == WcStatus.WR_FLUSH_ERR) {
            queuePair.onFlush();
        } else {
            queuePair.reportCause(status.meaning() + quote(completion));
        }
    }

    private void submitTransfers() {
        WorkRequestList wrList = completionQueue.emptyWrList();
        long next = submitted;
        long end = submittableEnd();
        do {
            PlainRequest send = work.plain(next);
            if (send.length() == 0) {
                append(wrList, next);
            } else {
                appendPlain(wrList, next, send);
            }
            next++;
        } while (next < end && !wrList.isFull() && !needsWindow(next));
        if (post(wrList)) {
            submitted = next;
            transfersEnd = next;
        }
    }

    /**
     * Submits a bind or an unbind, and returns false if the queue cannot go on for now. If the request must wait for
     * earlier requests, their completions call {@link #submit} again.
     */
    private boolean submitWindowChange(WorkRequest request) {
        VerbsWindow window = Objects.requireNonNull(VerbsWindow.of(request));
        boolean closed = window.isClosed();
        if (closed ? completed < submitted : bindsMustWait && (completed < transfersEnd || markers > 0)) {
            reportUpTo = Math.max(reportUpTo, submitted);
            postMarkerIfNeeded();
            return false;
        }
        if (closed) {
            // After a flush this request is not the oldest unfinished request, and the owner flushes it too.
            if (work.finished() == submitted) {
                work.fail(CompletionStatus.BIND_FAILED, VerbsWindow.CLOSED);
            }
            return false;
        }
        WorkRequestList wrList = completionQueue.emptyWrList();
        append(wrList, submitted);
        if (post(wrList)) {
            submitted++;
            if (request.operation() == Operation.BIND) {
                window.boundAs(request.remoteKey());
            }
        }
        return true;
    }

    private boolean needsWindow(long number) {
        return work.plain(number).length() == 0 && VerbsWindow.of(work.get(number)) != null;
    }

    private void appendPlain(WorkRequestList wrList, long number, PlainRequest send) {
        VerbsRegion memory = (VerbsRegion) send.memory();
        int length = send.length();
        int flags = plainFlags(number, memory, length, send.isSuppressed());
        long wr = wrList.append(idOf(number), memory, send.address(), length);
        RawMemory.putInt(wr + VerbsAbi.SendWr.OPCODE, VerbsAbi.IBV_WR_SEND);
        RawMemory.putInt(wr + VerbsAbi.SendWr.SEND_FLAGS, flags);
    }

    private int plainFlags(long number, VerbsRegion memory, int length, boolean suppressed) {
        return signalFlag(number, suppressed)
                | (length <= maxInline && memory.inlineable ? VerbsAbi.IBV_SEND_INLINE : 0);
    }

    /** Decides whether a request is signaled, and records that. */
    private int signalFlag(long number, boolean suppressed) {
        if (suppressed && number + 1 - signaled < signalInterval) {
            return 0;
        }
        signaled = number + 1;
        return VerbsAbi.IBV_SEND_SIGNALED;
    }

    private void append(WorkRequestList wrList, long number) {
        WorkRequest request = work.get(number);
        long wr = wrList.append(idOf(number), request);
        Operation operation = request.operation();
        int flags = (request.isFenced() ? fenceFlag : 0) | (request.isSolicited() ? VerbsAbi.IBV_SEND_SOLICITED : 0);
        // A bind or an unbind is always signaled, because the owner treats the window as in use until it completes.
        flags |= signalFlag(number, request.isSuppressed() && !VerbsWindow.isChangedBy(operation));
        if (request.length() <= maxInline && mayInline(request)) {
            flags |= VerbsAbi.IBV_SEND_INLINE;
        }
        RawMemory.putInt(wr + VerbsAbi.SendWr.SEND_FLAGS, flags);
        if (operation == Operation.SEND && !datagrams) {
            RawMemory.putInt(wr + VerbsAbi.SendWr.OPCODE, VerbsAbi.IBV_WR_SEND);
        } else {
            writeTarget(wr, request);
        }
    }

    /** This is a separate method so that {@link #append} stays small enough for the JIT to inline. */
    private void writeTarget(long wr, WorkRequest request) {
        Operation operation = request.operation();
        RawMemory.putInt(wr + VerbsAbi.SendWr.OPCODE, opcodeFor(request));
        if (datagrams) {
            VerbsAddressHandle addressHandle = (VerbsAddressHandle) request.addressHandle();
            RawMemory.putLong(wr + VerbsAbi.SendWr.AH, addressHandle.handle());
            RawMemory.putInt(wr + VerbsAbi.SendWr.REMOTE_QPN, addressHandle.queuePair());
            RawMemory.putInt(wr + VerbsAbi.SendWr.REMOTE_QKEY, qKey);
        } else if (VerbsWindow.isChangedBy(operation)) {
            writeWindowChange(wr, request);
        } else if (operation == Operation.SEND_WITH_INVALIDATE) {
            RawMemory.putInt(wr + VerbsAbi.SendWr.INVALIDATE_RKEY, request.remoteKey());
        } else if (WorkRequest.isAtomic(operation)) {
            RawMemory.putLong(wr + VerbsAbi.SendWr.ATOMIC_ADDR, request.remoteAddress());
            RawMemory.putLong(wr + VerbsAbi.SendWr.COMPARE_ADD, request.operand());
            RawMemory.putLong(wr + VerbsAbi.SendWr.SWAP, request.replacement());
            RawMemory.putInt(wr + VerbsAbi.SendWr.ATOMIC_RKEY, request.remoteKey());
        } else {
            // Like C DAPL, we leave immediate data in the machine's byte order.
            RawMemory.putInt(wr + VerbsAbi.SendWr.IMM_DATA, request.immediateData());
            RawMemory.putLong(wr + VerbsAbi.SendWr.REMOTE_ADDR, request.remoteAddress());
            RawMemory.putInt(wr + VerbsAbi.SendWr.RKEY, request.remoteKey());
        }
    }

    private void writeWindowChange(long wr, WorkRequest request) {
        VerbsWindow window = VerbsWindow.of(request);
        if (window == null) {
            writeEmptyRdma(wr, VerbsAbi.IBV_WR_RDMA_WRITE);
        } else if (request.operation() == Operation.BIND) {
            window.writeBind(wr, request);
        } else {
            RawMemory.putInt(wr + VerbsAbi.SendWr.INVALIDATE_RKEY, request.remoteKey());
        }
    }

    private void writeEmptyRdma(long wr, int opcode) {
        RawMemory.putInt(wr + VerbsAbi.SendWr.OPCODE, opcode);
        RawMemory.putLong(wr + VerbsAbi.SendWr.REMOTE_ADDR, 0);
        RawMemory.putInt(wr + VerbsAbi.SendWr.RKEY, emptyKey);
    }

    private boolean mayInline(WorkRequest request) {
        // Inline data is copied at once, before the RDMA reads that a fence waits for have written it.
        boolean allowed = request.length() > 0
                && !WorkRequest.fetches(request.operation())
                && !request.isFenced()
                && ((VerbsRegion) request.registration()).inlineable;
        for (int i = 1; i < request.segmentCount(); i++) {
            allowed &=
                    inlinesSeveralSegments && ((VerbsRegion) request.segment(i).registration()).inlineable;
        }
        return allowed;
    }

    private static int opcodeOf(Operation operation) {
        return switch (operation) {
            case SEND -> VerbsAbi.IBV_WR_SEND;
            case RDMA_WRITE -> VerbsAbi.IBV_WR_RDMA_WRITE;
            case RDMA_WRITE_WITH_IMMEDIATE -> VerbsAbi.IBV_WR_RDMA_WRITE_WITH_IMM;
            case RDMA_READ -> VerbsAbi.IBV_WR_RDMA_READ;
            case FETCH_AND_ADD -> VerbsAbi.IBV_WR_ATOMIC_FETCH_AND_ADD;
            case COMPARE_AND_SWAP -> VerbsAbi.IBV_WR_ATOMIC_CMP_AND_SWP;
            case SEND_WITH_INVALIDATE -> VerbsAbi.IBV_WR_SEND_WITH_INV;
            case BIND -> VerbsAbi.IBV_WR_BIND_MW;
            case UNBIND -> VerbsAbi.IBV_WR_LOCAL_INV;
            case RECEIVE, RECEIVE_IMMEDIATE, RECEIVE_INVALIDATE ->
                throw new IllegalArgumentException(operation + " cannot be posted to a send queue");
        };
    }

    private void postMarkerIfNeeded() {
        if (!stopped
                && markers == 0
                && signaled <= completed
                && completed < Math.min(reportUpTo, submitted)
                && !work.hasFailed()) {
            postMarker(VerbsAbi.IBV_WR_RDMA_WRITE);
        }
    }

    protected final void postMarker(int opcode) {
        WorkRequestList wrList = completionQueue.emptyWrList();
        long wr = wrList.append(idOf(submitted) | MARKER, null);
        writeEmptyRdma(wr, opcode);
        RawMemory.putInt(wr + VerbsAbi.SendWr.SEND_FLAGS, VerbsAbi.IBV_SEND_SIGNALED);
        if (post(wrList)) {
            markers++;
            signaled = submitted;
        }
    }

    private boolean post(WorkRequestList wrList) {
        return post(wrList.first(), wrList);
    }

    private boolean post(long first, WorkRequestList wrList) {
        int error = ops.postSend(queuePair.qp, first, wrList.badWrOut());
        if (error != 0) {
            stopped = true;
            queuePair.onPostFailed(error);
        }
        return error == 0;
    }
}
