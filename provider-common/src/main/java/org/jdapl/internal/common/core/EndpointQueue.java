package org.jdapl.internal.common.core;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SegmentList;
import org.jdapl.internal.common.device.QueueLock;
import org.jdapl.internal.common.device.WorkQueue;
import org.jdapl.internal.common.device.WorkRequest;
import org.jspecify.annotations.Nullable;

/** The requests or the receives of an endpoint: it takes posts, and turns the device's reports into events. */
final class EndpointQueue extends WorkQueue {
    /** What happens to a post. */
    enum Mode {
        OPEN,
        REFUSING,
        FLUSHING,
        CLOSED
    }

    final Dispatcher dispatcher;

    private final ReliableEndpoint endpoint;
    private final RequestWriter writer;
    private final QueueLock lock;
    private final boolean receiving;
    private Mode mode;
    private boolean readsAllowed;
    private int untakenEvents;

    /** Completions that came before the endpoint heard of its connection, and must follow that event. */
    private @Nullable List<EventRecord> early = new ArrayList<>(0);

    private @Nullable Runnable onDrained;

    EndpointQueue(
            ReliableEndpoint endpoint,
            RequestWriter writer,
            Dispatcher dispatcher,
            int depth,
            int maxSegments,
            boolean receiving) {
        super(dispatcher.completions, depth, maxSegments);
        this.endpoint = endpoint;
        this.writer = writer;
        this.dispatcher = dispatcher;
        this.receiving = receiving;
        lock = dispatcher.lock;
        mode = receiving ? Mode.OPEN : Mode.REFUSING;
    }

    boolean post(
            Operation operation,
            LocalMemoryRegion region,
            long offset,
            long length,
            @Nullable RemoteRegion remote,
            long remoteOffset,
            long cookie,
            CompletionFlags flags) {
        lock.lock();
        try {
            requireAllowed(operation);
            if (room(1) == 0) {
                return false;
            }
            WorkRequest request = get(posted());
            request.begin(operation, cookie, flags);
            writer.addLocal(request, region, offset, length);
            writer.setRemote(request, remote, remoteOffset, 0);
            commit();
            submit();
            return true;
        } finally {
            lock.unlock();
        }
    }

    boolean post(
            Operation operation,
            SegmentList segments,
            @Nullable RemoteRegion remote,
            long remoteOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        lock.lock();
        try {
            requireAllowed(operation);
            if (room(1) == 0) {
                return false;
            }
            WorkRequest request = get(posted());
            request.begin(operation, cookie, flags);
            writer.addLocal(request, segments);
            writer.setRemote(request, remote, remoteOffset, immediateData);
            commit();
            submit();
            return true;
        } finally {
            lock.unlock();
        }
    }

    boolean postAtomic(
            Operation operation,
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long operand,
            long replacement,
            long cookie,
            CompletionFlags flags) {
        lock.lock();
        try {
            requireAllowed(operation);
            if (room(1) == 0) {
                return false;
            }
            WorkRequest request = get(posted());
            request.begin(operation, cookie, flags);
            writer.setAtomic(request, result, resultOffset, target, targetOffset, operand, replacement);
            commit();
            submit();
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Posts as many as fit of some requests that the writer has checked, and returns how many. */
    int post(WorkRequest[] batch, int first, int count) {
        lock.lock();
        try {
            requireAllowed(Operation.SEND);
            int taken = Math.min(count, room(count));
            for (int i = first; i < first + taken; i++) {
                requireAllowed(batch[i].operation());
                requireMemoryOpen(batch[i]);
            }
            for (int i = first; i < first + taken; i++) {
                get(posted()).copyFrom(batch[i]);
                commit();
            }
            if (taken > 0) {
                submit();
            }
            return taken;
        } finally {
            lock.unlock();
        }
    }

    void eventTaken() {
        untakenEvents--;
    }

    void open(boolean withReads) {
        lock.run(() -> {
            mode = Mode.OPEN;
            readsAllowed = withReads;
        });
    }

    /** Queues the completions held back so far, and holds back no more. */
    void releaseEarlyCompletions() {
        lock.run(this::queueEarlyCompletions);
    }

    /** Tells whether the peer has been heard from before the connection was reported. */
    boolean hasEarlyCompletions() {
        lock.lock();
        try {
            return early != null && !early.isEmpty();
        } finally {
            lock.unlock();
        }
    }

    /** Refuses new requests, and runs an action, with the queue lock, when the last one has finished. */
    void drain(Runnable action) {
        lock.run(() -> {
            mode = Mode.REFUSING;
            onDrained = action;
            endpoint.pair.reportAllRequests();
            reportIfDrained();
        });
    }

    /** Flushes what the stopped queue pair left, and deals with later posts in the given way. */
    void flush(Mode next) {
        lock.run(() -> {
            mode = next;
            onDrained = null;
            queueEarlyCompletions();
            flush();
        });
    }

    @Override
    protected void report(
            WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData) {
        if (!request.isSuppressed() || status != CompletionStatus.SUCCESS) {
            untakenEvents++;
            EventRecord event = early == null ? dispatcher.append() : holdBack(early);
            event.setCompletion(endpoint, request.cookie(), operation, status, length, immediateData);
        }
        if (onDrained != null) {
            reportIfDrained();
        }
    }

    @Override
    protected void onFailure(Operation operation, CompletionStatus status) {
        endpoint.connection.operationFailed(operation + " ended with " + status);
    }

    private static EventRecord holdBack(List<EventRecord> held) {
        EventRecord event = new EventRecord();
        held.add(event);
        return event;
    }

    private void queueEarlyCompletions() {
        if (early != null) {
            early.forEach(event -> dispatcher.append().set(event));
            early = null;
        }
    }

    private void reportIfDrained() {
        if (onDrained != null && finished() == posted()) {
            onDrained.run();
            onDrained = null;
        }
    }

    private int room(int wanted) {
        if (free() < wanted && !receiving && mode == Mode.OPEN) {
            endpoint.pair.reportAllRequests();
        }
        return free();
    }

    private int free() {
        return depth() - (int) (posted() - finished()) - untakenEvents;
    }

    private void submit() {
        if (mode != Mode.OPEN) {
            flush();
        } else if (receiving) {
            endpoint.pair.submitReceives();
        } else {
            endpoint.pair.submitRequests();
        }
    }

    private void requireAllowed(Operation operation) {
        if (mode != Mode.OPEN ? mode != Mode.FLUSHING : !readsAllowed && WorkRequest.fetches(operation)) {
            throw refusal();
        }
    }

    private DatException refusal() {
        if (endpoint.isClosed()) {
            return endpoint.closedFailure();
        }
        return new DatException(
                ReturnType.INVALID_STATE,
                mode == Mode.OPEN
                        ? endpoint
                                + " can post no RDMA read or atomic operation: its rdmaReadsOut or its peer's rdmaReadsIn is 0"
                        : endpoint + " is " + endpoint.state() + ", and takes requests only when it is CONNECTED");
    }

    private static void requireMemoryOpen(WorkRequest request) {
        if (request.usesRevokedMemory()) {
            throw new DatException(
                    ReturnType.INVALID_HANDLE,
                    "the memory region of the batch's request with cookie " + request.cookie() + " is closed");
        }
    }
}
