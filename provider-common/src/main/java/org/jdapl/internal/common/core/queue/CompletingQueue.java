package org.jdapl.internal.common.core.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.core.event.EventSource;
import org.jdapl.internal.common.core.event.MutableEvent;
import org.jdapl.internal.common.device.work.PlainRequest;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jspecify.annotations.Nullable;

/** The layer of an endpoint's work queue that turns the device's completions into events. */
abstract class CompletingQueue extends WorkQueue implements EventSource {
    final QueueOwner endpoint;
    final QueueConfig config;
    final QueueLock lock;
    final boolean receiving;
    final boolean receivesDatagrams;
    final @Nullable DatSrq srq;

    private final DatEvd dispatcher;
    private final WindowRegistry windows;
    private final Consumer<String> failureHandler;
    private final QueueCounters counts = new QueueCounters();
    private final boolean solicitedWait;

    /** The depth, plus the spare slots that the pieces of split transfers occupy now. */
    private int slotLimit = depth();

    /** The number of unfinished pieces that will have no event of their own. */
    private int impliedPieces;

    // The outcome so far of the oldest split transfer.
    private long pieceBytes;
    private CompletionStatus pieceStatus = CompletionStatus.SUCCESS;

    private boolean detached;

    /** Whether the success of a plain request needs nothing but an event that ends a wait. */
    private boolean queuesRuns;

    /** Completions that arrived before the connection was established. They must follow the event that says so. */
    private @Nullable List<MutableEvent> earlyCompletions;

    private @Nullable Runnable onDrained;

    /** The reason of the operations that are flushed. It is built once, so that a flush allocates nothing. */
    private String flushReason = FailureReasons.of(CompletionStatus.FLUSHED, Operation.SEND, 0);

    CompletingQueue(QueueOwner endpoint, QueueConfig config, Consumer<String> failureHandler) {
        super(
                config.dispatcher().completionQueue(),
                config.depth(),
                config.spareSlots(),
                config.maxSegments(),
                config.spareSegments());
        this.endpoint = endpoint;
        this.config = config;
        this.failureHandler = failureHandler;
        receiving = config.receiving();
        if (receiving) {
            setReceiving();
        }
        dispatcher = config.dispatcher();
        lock = dispatcher.lock();
        windows = config.windows();
        srq = config.srq();
        solicitedWait = receiving && config.options().solicitedWait();
        receivesDatagrams = receiving && config.isDatagram();
        earlyCompletions = config.isDatagram() ? null : new ArrayList<>(0);
    }

    @Override
    public final Endpoint endpoint() {
        return endpoint;
    }

    public final DatEvd dispatcher() {
        return dispatcher;
    }

    @Override
    public final boolean waitsForSolicited() {
        return solicitedWait;
    }

    @Override
    public final WorkQueue work() {
        return this;
    }

    @Override
    public final void solicited() {
        assert lock.isHeldByCurrentThread();
        if (solicitedWait) {
            dispatcher.wakeForQueuedEvents();
        }
    }

    @Override
    public final boolean mayQueueUnsignalled() {
        return solicitedWait || config.options().unsignalled();
    }

    @Override
    public final void eventTaken() {
        assert lock.isHeldByCurrentThread();
        countUntakenEvents(-1);
        if (srq != null && !detached) {
            srq.freeSlots(1);
        }
    }

    /** Queues the completions held back so far, and holds back no more. */
    public final void releaseEarlyCompletions() {
        lock.run(this::queueEarlyCompletions);
    }

    /** Tells whether work has completed before the connection was reported as established. */
    public final boolean hasEarlyCompletions() {
        lock.lock();
        try {
            return earlyCompletions != null && !earlyCompletions.isEmpty();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public final void addCountsTo(CounterSet sum) {
        lock.run(() -> {
            counts.addTo(sum);
            sum.add(receiving ? Counter.RECEIVES : Counter.SENDS, plainSuccesses());
            sum.add(receiving ? Counter.RECEIVE_BYTES : Counter.SEND_BYTES, plainBytes());
            sum.add(Counter.DROPPED_DATAGRAMS, droppedDatagrams());
        });
    }

    /** Makes this queue known to its EVD and its SRQ. */
    public final void attach() {
        assert dispatcher.holdsControlLock();
        dispatcher.addSource(this);
        if (srq != null) {
            srq.addReceiveQueue(this);
        }
    }

    /** Undoes {@link #attach}. It also frees the SRQ slots of untaken events, since nobody may ever take those. */
    public final void detach() {
        assert dispatcher.holdsControlLock();
        lock.run(() -> {
            detached = true;
            if (srq != null) {
                srq.freeSlots(untakenEvents());
            }
        });
        if (srq != null) {
            srq.removeReceiveQueue(this);
        }
        dispatcher.removeSource(this);
    }

    @Override
    protected final void report(
            WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData) {
        assert lock.isHeldByCurrentThread();
        endRun();
        request.releaseResource(status == CompletionStatus.SUCCESS);
        if (request.isPiece()) {
            reportPiece(request, status);
        } else {
            reportWhole(request, operation, status, length, immediateData);
        }
        if (onDrained != null) {
            reportIfDrained();
        }
    }

    @Override
    protected final void reportPlain(long first, int count) {
        assert lock.isHeldByCurrentThread();
        if (queuesRuns && dispatcher.tryAppendRun(this, first, count)) {
            countUntakenEvents(count);
        } else {
            appendOneByOne(first, count);
        }
    }

    @Override
    protected final void reportSuppressed() {
        endRun();
        reportIfDrained();
    }

    @Override
    public final void describePlain(long number, MutableEvent event) {
        PlainRequest request = plain(number);
        event.setSuccess(this, request.cookie(), receiving, request.length());
    }

    /** A request with no event frees its slot at once, and the next post may then reach the slots of an earlier run. */
    final void endRun() {
        if (!receiving && untakenEvents() > 0) {
            dispatcher.endRun(this);
        }
    }

    private void appendOneByOne(long first, int count) {
        for (int i = 0; i < count; i++) {
            describePlain(first + i, newEvent(!solicitedWait));
        }
        reportIfDrained();
    }

    private void chooseRuns() {
        queuesRuns = earlyCompletions == null && !solicitedWait && onDrained == null;
    }

    /** Only the last piece of a split transfer has an event, which carries the first failure among the pieces. */
    private void reportPiece(WorkRequest piece, CompletionStatus status) {
        pieceBytes += piece.length();
        pieceStatus = pieceStatus == CompletionStatus.SUCCESS ? status : pieceStatus;
        if (piece.isImplied()) {
            countImpliedPieces(-1);
        } else {
            reportWhole(piece, piece.operation(), pieceStatus, pieceBytes, 0);
            pieceBytes = 0;
            pieceStatus = CompletionStatus.SUCCESS;
        }
    }

    private void reportWhole(
            WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData) {
        if (status != CompletionStatus.SUCCESS) {
            reportFailure(request, operation, status);
        } else if (!request.isImplied()) {
            counts.succeeded(operation, length);
            if (operation == Operation.RECEIVE_INVALIDATE) {
                windows.invalidated(immediateData);
            }
            if (!request.isSuppressed()) {
                MutableEvent event = newEvent(!solicitedWait && !request.isUnsignalled());
                event.setCompletion(this, request.cookie(), operation, status, length, immediateData);
                if (receivesDatagrams) {
                    event.setSender(datagramSource());
                }
            }
        }
    }

    @Override
    protected final void onFailure(Operation operation, CompletionStatus status) {
        assert lock.isHeldByCurrentThread();
        failureHandler.accept(operation + " ended with " + status + ": " + reasonOf(get(finished() - 1), status));
    }

    final void setFlushReason(String reason) {
        assert lock.isHeldByCurrentThread();
        flushReason = reason;
    }

    final int unfinished() {
        assert lock.isHeldByCurrentThread();
        return (int) (posted() - finished()) - impliedPieces;
    }

    final int freeSlots() {
        assert lock.isHeldByCurrentThread();
        return slotLimit - (int) (posted() - finished()) - untakenEvents();
    }

    /** Tells whether a transfer in this many pieces fits now. Pieces that find no spare slot take ordinary slots. */
    final boolean hasRoomForPieces(int pieces) {
        assert lock.isHeldByCurrentThread();
        return freeSlots() + Math.min(pieces - 1, capacity() - slotLimit) >= pieces;
    }

    final void countImpliedPieces(int change) {
        assert lock.isHeldByCurrentThread();
        impliedPieces += change;
        slotLimit = Math.min(depth() + impliedPieces, capacity());
    }

    /** Runs an action, under the queue lock, once all work has finished. Null cancels the action. */
    final void whenDrained(@Nullable Runnable action) {
        assert lock.isHeldByCurrentThread();
        onDrained = action;
        chooseRuns();
        reportIfDrained();
    }

    final void queueEarlyCompletions() {
        assert lock.isHeldByCurrentThread();
        if (earlyCompletions != null) {
            earlyCompletions.forEach(event -> dispatcher.append(true).set(event));
            earlyCompletions = null;
            chooseRuns();
        }
    }

    private void reportFailure(WorkRequest request, Operation operation, CompletionStatus status) {
        if (!request.isImplied()) {
            counts.failed(status);
            MutableEvent event = newEvent(true);
            event.setCompletion(this, request.cookie(), operation, status, 0, 0);
            event.setFailure(status == CompletionStatus.FLUSHED ? flushReason : reasonOf(request, status));
        }
    }

    private String reasonOf(WorkRequest request, CompletionStatus status) {
        return failureCause().isEmpty()
                ? FailureReasons.of(status, request.operation(), request.length())
                : failureCause();
    }

    private MutableEvent newEvent(boolean wakes) {
        countUntakenEvents(1);
        if (earlyCompletions == null) {
            return dispatcher.append(wakes);
        }
        MutableEvent held = new MutableEvent();
        earlyCompletions.add(held);
        return held;
    }

    private void reportIfDrained() {
        if (onDrained != null && unfinished() == 0) {
            onDrained.run();
            onDrained = null;
        }
    }
}
