package org.jdapl.internal.proxy.client.queue;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.client.memory.BounceBuffers;
import org.jdapl.internal.proxy.client.memory.ProxyAddressHandle;
import org.jdapl.internal.proxy.client.memory.ProxyRegion;
import org.jdapl.internal.proxy.client.memory.ProxyWindow;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.QueuePairLayout;
import org.jdapl.internal.proxy.wire.WorkSlot;

/**
 * Forwards the send queue of a QP. RDMA through a bounce buffer is pipelined: it is split into pieces, so that copying
 * one piece overlaps with the transfer of others.
 */
final class SendForwarder extends QueueForwarder {
    /** How many pieces may be in flight. */
    static final int MAX_PIECES = 16;

    private final int depth;
    private final int segmentBytes;

    /** For each slot, the offset in its request at which the slot's piece ends. */
    private final long[] ends;

    /** How many bytes of the next request have been forwarded. */
    private long forwardedBytes;

    /** How many bytes of the oldest unfinished request have completed. */
    private long reapedBytes;

    /** One more than the number of the last RDMA read or atomic operation that was forwarded. */
    private long fetchesEnd;

    /** The first post whose memory could not be read. The proxy fails it as if its region were closed. */
    private long firstUnreadable = Long.MAX_VALUE;

    private boolean stalled;

    SendForwarder(
            ProxyDoorbellPage doorbells,
            int qp,
            WorkQueue work,
            QueuePairLayout.Queue shared,
            int depth,
            int segmentBytes,
            boolean ud) {
        super(doorbells, qp, work, shared, ud);
        this.depth = depth;
        this.segmentBytes = segmentBytes;

        ends = new long[slots.count()];
    }

    @Override
    void submit() {
        assert lock().isHeldByCurrentThread();
        long before = posted;
        while (isRunning() && forwarded < work.posted() && posted - reaped < depth && forward(work.get(forwarded))) {
            // A piece takes long to copy, so each is published at once.
            if (forwardedBytes > 0) {
                publish();
            }
        }
        if (posted != before) {
            publish();
        }
        setStalled(isRunning() && forwarded < work.posted());
    }

    @Override
    void reap() {
        assert lock().isHeldByCurrentThread();
        for (long finished = slots.finished(); reaped < finished && !work.hasFailed(); reaped++) {
            WorkRequest request = work.get(work.finished());
            CompletionStatus result = WorkSlot.status(slots.slot(reaped));
            long end = ends[(int) reaped & (ends.length - 1)];
            if (result != CompletionStatus.SUCCESS) {
                work.fail(result, reaped == firstUnreadable ? BounceBuffers.COPY_IN_FAILED : status.cause());
            } else if (WorkRequest.fetches(request.operation()) && !bounceBuffers.copyOut(request, reapedBytes, end)) {
                work.fail(CompletionStatus.LOCAL_PROTECTION, BounceBuffers.COPY_OUT_FAILED);
            } else if (end < request.length()) {
                reapedBytes = end;
            } else {
                reapedBytes = 0;
                work.finishRequest();
            }
        }
    }

    @Override
    void start() {
        super.start();
        firstUnreadable = Long.MAX_VALUE;
    }

    @Override
    void stopForwarding() {
        super.stopForwarding();
        setStalled(false);
    }

    boolean waitsForPeersReceive() {
        assert lock().isHeldByCurrentThread();
        return isRunning() && status.waitsForPeersReceive(slots.finished());
    }

    /** Fills the next slot with a request or with its next piece. Returns false if the request has to wait. */
    private boolean forward(WorkRequest request) {
        Operation operation = request.operation();
        // The client enforces a fence itself, since the device's would not cover the copies through a bounce buffer.
        if (request.isFenced() && fetchesEnd > work.finished()) {
            return false;
        }
        long end = request.length();
        // The last piece is never so short that it would split a word on which a program spins.
        if (end - forwardedBytes > segmentBytes + Long.BYTES
                && (operation == Operation.RDMA_WRITE || operation == Operation.RDMA_READ)
                && BounceBuffers.areUsedBy(request)) {
            if (posted - reaped >= MAX_PIECES) {
                return false;
            }
            end = forwardedBytes + segmentBytes;
        }
        boolean changesWindow = operation == Operation.BIND || operation == Operation.UNBIND;
        long slot = slots.slot(posted);
        if (ud) {
            WorkSlot.setTargetId(slot, ((ProxyAddressHandle) request.addressHandle()).id());
        } else if (changesWindow && !writeWindow(slot, request)) {
            return false;
        }
        boolean fetches = WorkRequest.fetches(operation);
        WorkSlot.setRequest(slot, request, forwardedBytes);
        // The client has work to do when a fetch, a piece, a datagram, a bind or an unbind completes.
        WorkSlot.setUnsignaled(
                slot, request.isSuppressed() && !fetches && end == request.length() && !ud && !changesWindow);
        if (!bounceBuffers.writeSegments(slot, request, forwardedBytes, end, !fetches)) {
            firstUnreadable = Math.min(firstUnreadable, posted);
        }
        ends[(int) posted++ & (ends.length - 1)] = end;
        forwardedBytes = end;
        if (end == request.length()) {
            forwardedBytes = 0;
            forwarded++;
            fetchesEnd = fetches ? forwarded : fetchesEnd;
        }
        return true;
    }

    /** Writes the window of a bind or an unbind into a slot. Returns false if that window is closed. */
    private boolean writeWindow(long slot, WorkRequest request) {
        WindowBinding binding = request.binding();
        ProxyWindow window = (ProxyWindow) binding.window();
        if (window != null && window.isClosed()) {
            // Completions keep their order, so the failure waits for the earlier requests.
            if (work.finished() == forwarded) {
                work.fail(CompletionStatus.BIND_FAILED, "the window has been closed");
            }
            return false;
        }
        WorkSlot.setTargetId(slot, window == null ? 0 : window.id());
        if (request.operation() == Operation.BIND) {
            WorkSlot.setBinding(slot, ProxyRegion.of(binding.memory()).id(), binding);
        }
        return true;
    }

    /**
     * Requests async progress while work waits here, since that work must go on even if the application does not poll.
     */
    private void setStalled(boolean now) {
        if (now != stalled) {
            stalled = now;
            cq.requestAsyncProxyProgress(now);
            // Unsignaled completions that arrived before this request have not rung the doorbell.
            if (now && slots.finished() > reaped) {
                doorbells.announceResults(cq.index(), qp);
            }
        }
    }
}
