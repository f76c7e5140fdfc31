package org.jdapl.internal.proxy.client.queue;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.client.ProxyDevice;
import org.jdapl.internal.proxy.client.memory.BounceBuffers;
import org.jdapl.internal.proxy.client.memory.ProxyAddressHandle;
import org.jdapl.internal.proxy.client.memory.ProxyRegion;
import org.jdapl.internal.proxy.client.memory.ProxyWindow;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.jdapl.internal.proxy.wire.WorkSlot;

/** The requests of a pair. RDMA on staged memory is cut into pieces, so that copying one overlaps with the transfer of others. */
final class SendForwarder extends QueueForwarder {
    /** How many pieces may be under way. */
    static final int PIECES = 16;

    private final int depth;
    private final int segmentBytes;
    private final boolean datagrams;

    /** For each slot, the offset in its request at which it ends. */
    private final long[] ends;

    /** The bytes of the next request that have been handed over, and of the oldest that have finished. */
    private long sentBytes;

    private long reapedBytes;

    /** The number after that of the last request that fetches. */
    private long fetchesEnd;

    private boolean stalled;

    SendForwarder(ProxyDevice device, int id, WorkQueue work, SlotRing slots, int depth, boolean datagrams) {
        super(device, id, work, slots);
        this.depth = depth;
        this.datagrams = datagrams;
        segmentBytes = device.segmentBytes;
        ends = new long[slots.count()];
    }

    @Override
    void submit() {
        long before = posted;
        while (isRunning() && started < work.posted() && posted - reaped < depth && handOver(work.get(started))) {
            // A piece takes long to copy, so the proxy starts on each at once.
            if (sentBytes > 0) {
                publish();
            }
        }
        if (posted != before) {
            publish();
        }
        setStalled(isRunning() && started < work.posted());
    }

    @Override
    void reap() {
        for (long finished = slots.finished(); reaped < finished && !work.hasFailed(); reaped++) {
            WorkRequest request = work.get(work.finished());
            CompletionStatus status = WorkSlot.status(slots.slot(reaped));
            long end = ends[(int) reaped & (ends.length - 1)];
            if (status != CompletionStatus.SUCCESS) {
                work.fail(status);
            } else if (WorkRequest.fetches(request.operation()) && !stager.collect(request, reapedBytes, end)) {
                work.fail(CompletionStatus.LOCAL_PROTECTION);
            } else if (end < request.length()) {
                reapedBytes = end;
            } else {
                reapedBytes = 0;
                work.finishRequest();
            }
        }
    }

    @Override
    void stop() {
        super.stop();
        setStalled(false);
    }

    /** Fills the next slot with a request or its next piece, unless that has to wait. */
    private boolean handOver(WorkRequest request) {
        Operation operation = request.operation();
        // A fence is kept here, since the device's would not cover the copies through a stage.
        if (request.isFenced() && fetchesEnd > work.finished()) {
            return false;
        }
        long end = request.length();
        // The last piece is never so short that it would split a word that a program spins on.
        if (end - sentBytes > segmentBytes + Long.BYTES
                && (operation == Operation.RDMA_WRITE || operation == Operation.RDMA_READ)
                && BounceBuffers.isStaged(request)) {
            if (posted - reaped >= PIECES) {
                return false;
            }
            end = sentBytes + segmentBytes;
        }
        boolean changesWindow = operation == Operation.BIND || operation == Operation.UNBIND;
        long slot = slots.slot(posted);
        if (datagrams) {
            WorkSlot.setSubject(slot, ((ProxyAddressHandle) request.addressHandle()).id);
        } else if (changesWindow && !nameWindow(slot, request)) {
            return false;
        }
        boolean fetches = WorkRequest.fetches(operation);
        WorkSlot.setRequest(slot, request, sentBytes);
        // The end of a fetch, a piece, a datagram or a window's change is something that this side acts on.
        WorkSlot.setQuiet(
                slot, request.isSuppressed() && !fetches && end == request.length() && !datagrams && !changesWindow);
        stager.describe(slot, request, sentBytes, end, !fetches);
        ends[(int) posted++ & (ends.length - 1)] = end;
        sentBytes = end;
        if (end == request.length()) {
            sentBytes = 0;
            started++;
            fetchesEnd = fetches ? started : fetchesEnd;
        }
        return true;
    }

    private boolean nameWindow(long slot, WorkRequest request) {
        WindowBinding binding = request.binding();
        ProxyWindow window = (ProxyWindow) binding.window();
        if (window != null && window.isClosed()) {
            // Completions keep their order, so the failure waits for the requests before it.
            if (work.finished() == started) {
                work.fail(CompletionStatus.BIND_FAILED);
            }
            return false;
        }
        WorkSlot.setSubject(slot, window == null ? 0 : window.id);
        if (request.operation() == Operation.BIND) {
            WorkSlot.setBinding(slot, ProxyRegion.of(binding.memory()).id, binding);
        }
        return true;
    }

    /** Work that waits here must go on though the application does not poll. */
    private void setStalled(boolean now) {
        if (now != stalled) {
            stalled = now;
            queue.watchProxy(now);
            // Quiet results that came before the watch began have left no mark.
            if (now && slots.finished() > reaped) {
                board.announceResults(queue.index, id);
            }
        }
    }
}
