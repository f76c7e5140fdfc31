package org.jdapl.internal.openib.queue;

import java.util.Objects;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jspecify.annotations.Nullable;

/**
 * The send queue of a queue pair. A suppressed request is not signalled, so only a later completion shows that it is done.
 * One in half a queue is signalled all the same; and where nothing later is coming, a marker follows: a signalled write of
 * no bytes, which needs no key and which the peer never notices.
 */
public final class VerbsSendQueue extends VerbsWorkQueue {
    /** For one marker while the queue pair runs, and one when it stops. */
    public static final int SPARE_SLOTS = 2;

    private final int signalInterval;
    private final boolean datagrams;
    private final int datagramKey;
    /** Soft-RoCE binds without waiting for earlier requests, and again if it resends those, which fails. */
    private final boolean bindsMustWait;

    private int maxInline;
    /** The number after that of the last submitted request that goes to the peer. */
    private long transfersEnd;

    /** How many requests the completions that are on their way will account for. */
    private long signalled;

    /** How many the owner needs to hear of. */
    private long wanted;

    private int markers;

    VerbsSendQueue(VerbsQueuePair pair, QueuePairSpec spec, boolean softRoce) {
        super(pair, spec.requests(), spec.requests().capacity() + SPARE_SLOTS, null);
        datagrams = spec.type() == ServiceType.DATAGRAM;
        datagramKey = spec.qKey();
        bindsMustWait = softRoce;
        // A datagram queue pair cannot carry a marker.
        signalInterval = datagrams ? 1 : Math.max(1, work.depth() / 2);
    }

    void setMaxInline(int bytes) {
        maxInline = bytes;
    }

    void submit() {
        while (!stopped && submitted < work.posted() && !work.hasFailed()) {
            if (!needsWindow(work.get(submitted))) {
                submitTransfers();
            } else if (!submitWindowChange(work.get(submitted))) {
                return;
            }
        }
    }

    void reportAll() {
        queue.progress();
        wanted = work.posted();
        markIfNeeded();
    }

    @Override
    void start() {
        super.start();
        signalled = submitted;
    }

    /** The first flushed request, which may be the marker, shows that those before it succeeded. */
    @Override
    void stop() {
        if (!stopped && signalled < submitted) {
            postMarker();
        }
        super.stop();
    }

    @Override
    boolean isDrained() {
        return markers == 0 && accounted >= Math.min(signalled, submitted);
    }

    @Override
    void complete(long id, int status, long completion) {
        if (id == idOf(accounted) && status == VerbsAbi.IBV_WC_SUCCESS && accounted < submitted) {
            if (work.finished() == accounted++) {
                work.finishRequest();
            }
        } else {
            accountUpTo(id, status);
        }
        if (submitted < work.posted()) {
            submit();
        }
        if (wanted > accounted) {
            markIfNeeded();
        }
    }

    private void accountUpTo(long id, int status) {
        // Those in between were not signalled, and succeeded. A completion of the past adds nothing.
        long number = accounted + ((int) id - (int) accounted);
        boolean marker = (id & MARKER) != 0;
        boolean current = number >= accounted && number < submitted + (marker ? 1 : 0);
        long succeeded = marker || status != VerbsAbi.IBV_WC_SUCCESS ? number : number + 1;
        while (current && accounted < succeeded) {
            if (work.finished() == accounted++) {
                work.finishRequest();
            }
        }
        if (marker) {
            markers--;
            if (status != VerbsAbi.IBV_WC_SUCCESS) {
                pair.flushing();
            }
        } else if (current && status != VerbsAbi.IBV_WC_SUCCESS) {
            failed(status);
        }
    }

    private void submitTransfers() {
        WorkRequestList chain = queue.chain();
        long next = submitted;
        do {
            append(chain, next++);
        } while (next < work.posted() && !chain.isFull() && !needsWindow(work.get(next)));
        if (post(chain)) {
            submitted = next;
            transfersEnd = next;
        }
    }

    /** Tells whether it could. If it has to wait for earlier requests, their completions bring us back. */
    private boolean submitWindowChange(WorkRequest request) {
        VerbsWindow window = Objects.requireNonNull(windowOf(request));
        boolean closed = window.isClosed();
        if (closed ? accounted < submitted : bindsMustWait && (accounted < transfersEnd || markers > 0)) {
            wanted = Math.max(wanted, submitted);
            markIfNeeded();
            return false;
        }
        if (closed) {
            // After a flush it is not the oldest, and the owner flushes it too.
            if (work.finished() == submitted) {
                work.fail(CompletionStatus.BIND_FAILED);
            }
            return false;
        }
        WorkRequestList chain = queue.chain();
        append(chain, submitted);
        if (post(chain)) {
            submitted++;
            if (request.operation() == Operation.BIND) {
                window.boundAs(request.remoteKey());
            }
        }
        return true;
    }

    private static boolean changesWindow(Operation operation) {
        return operation == Operation.BIND || operation == Operation.UNBIND;
    }

    private static boolean needsWindow(WorkRequest request) {
        return changesWindow(request.operation()) && windowOf(request) != null;
    }

    private static @Nullable VerbsWindow windowOf(WorkRequest request) {
        return changesWindow(request.operation())
                ? (VerbsWindow) request.binding().window()
                : null;
    }

    private void append(WorkRequestList chain, long number) {
        WorkRequest request = work.get(number);
        long wr = chain.append(idOf(number), request);
        Operation operation = request.operation();
        int flags = (request.isFenced() && !datagrams ? VerbsAbi.IBV_SEND_FENCE : 0)
                | (request.isSolicited() ? VerbsAbi.IBV_SEND_SOLICITED : 0);
        // Until the owner hears of a bind or an unbind, it must take the window to be in use.

        if (!request.isSuppressed() || changesWindow(operation) || number + 1 - signalled >= signalInterval) {
            flags |= VerbsAbi.IBV_SEND_SIGNALED;
            signalled = number + 1;
        }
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

    /** Kept apart, so that the JIT finds the rest small enough to inline. */
    private void writeTarget(long wr, WorkRequest request) {
        Operation operation = request.operation();
        RawMemory.putInt(wr + VerbsAbi.SendWr.OPCODE, opcodeOf(operation));
        if (datagrams) {
            VerbsAddressHandle route = (VerbsAddressHandle) request.addressHandle();
            RawMemory.putLong(wr + VerbsAbi.SendWr.AH, route.handle());
            RawMemory.putInt(wr + VerbsAbi.SendWr.REMOTE_QPN, route.queuePair());
            RawMemory.putInt(wr + VerbsAbi.SendWr.REMOTE_QKEY, datagramKey);
        } else if (changesWindow(operation)) {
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

    private static void writeWindowChange(long wr, WorkRequest request) {
        VerbsWindow window = windowOf(request);
        if (window == null) {
            writeNothing(wr);
        } else if (request.operation() == Operation.BIND) {
            window.writeBind(wr, request);
        } else {
            RawMemory.putInt(wr + VerbsAbi.SendWr.INVALIDATE_RKEY, request.remoteKey());
        }
    }

    private static void writeNothing(long wr) {
        RawMemory.putInt(wr + VerbsAbi.SendWr.OPCODE, VerbsAbi.IBV_WR_RDMA_WRITE);
        RawMemory.putLong(wr + VerbsAbi.SendWr.REMOTE_ADDR, 0);
        RawMemory.putInt(wr + VerbsAbi.SendWr.RKEY, 0);
    }

    private static boolean mayInline(WorkRequest request) {
        // Inline bytes are copied now, which is too early for what a fence waits for.
        boolean allowed = request.length() > 0
                && !WorkRequest.fetches(request.operation())
                && !request.isFenced()
                && ((VerbsRegion) request.registration()).inlineable;
        for (int i = 1; i < request.segmentCount(); i++) {
            allowed &= ((VerbsRegion) request.segment(i).registration()).inlineable;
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
                throw new IllegalArgumentException(operation + " is no request");
        };
    }

    private void markIfNeeded() {
        if (!stopped
                && markers == 0
                && signalled <= accounted
                && accounted < Math.min(wanted, submitted)
                && !work.hasFailed()) {
            postMarker();
        }
    }

    private void postMarker() {
        WorkRequestList chain = queue.chain();
        long wr = chain.append(idOf(submitted) | MARKER, null);
        writeNothing(wr);
        RawMemory.putInt(wr + VerbsAbi.SendWr.SEND_FLAGS, VerbsAbi.IBV_SEND_SIGNALED);
        if (post(chain)) {
            markers++;
            signalled = submitted;
        }
    }

    private boolean post(WorkRequestList chain) {
        int error = pair.functions.postSend(pair.qp, chain.first(), chain.refusedOut());
        if (error != 0) {
            stopped = true;
            pair.refused(error);
        }
        return error == 0;
    }
}
