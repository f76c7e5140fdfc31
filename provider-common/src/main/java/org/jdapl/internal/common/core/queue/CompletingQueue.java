package org.jdapl.internal.common.core.queue;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.core.endpoint.DatEp;
import org.jdapl.internal.common.core.endpoint.EndpointConfig;
import org.jdapl.internal.common.core.endpoint.EndpointResources;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.core.event.MutableEvent;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jspecify.annotations.Nullable;

/** The half of an endpoint's work queue that turns the device's reports into events. */
public abstract class CompletingQueue extends WorkQueue {
    public final DatEp endpoint;
    public final DatEvd dispatcher;
    protected final EndpointResources resources;
    protected final QueueLock lock;
    protected final boolean receiving;
    protected final @Nullable DatSrq srq;

    private final QueueCounters counts = new QueueCounters();
    private final boolean solicitedWait;
    private final boolean receivesDatagrams;
    /** The depth, and the spare places that pieces are in. */
    private int slotLimit = depth();

    // The pieces of transfers: how many unfinished ones have no event, and the outcome so far of the oldest transfer's
    private int impliedPieces;
    private long pieceBytes;
    private CompletionStatus pieceStatus = CompletionStatus.SUCCESS;

    private int untakenEvents;
    private boolean detached;

    /** Completions that came before the endpoint heard of its connection, and must follow that event. */
    private @Nullable List<MutableEvent> earlyCompletions;

    private @Nullable Runnable onDrained;

    CompletingQueue(EndpointResources resources, boolean receiving) {
        super(
                resources.config.dispatcher(receiving).completionQueue,
                resources.config.depth(receiving),
                resources.config.sparePlaces(receiving),
                resources.config.maxSegments(receiving),
                resources.config.spareSegments(receiving));
        EndpointConfig config = resources.config;
        this.resources = resources;
        this.receiving = receiving;
        endpoint = resources.endpoint;
        dispatcher = config.dispatcher(receiving);
        lock = dispatcher.lock;
        srq = receiving ? config.srq() : null;
        solicitedWait = receiving && config.options().solicitedWait();
        receivesDatagrams = receiving && config.isDatagram();
        earlyCompletions = config.isDatagram() ? null : new ArrayList<>(0);
    }

    @Override
    public final boolean waitsForSolicited() {
        return solicitedWait;
    }

    @Override
    public final boolean hasUntakenEvents() {
        return untakenEvents > 0;
    }

    @Override
    public final void solicited() {
        if (solicitedWait) {
            dispatcher.wakeForQueuedEvents();
        }
    }

    /** Tells whether some of its events may be of the kind that ends no wait. */
    public final boolean mayQueueUnsignalled() {
        return solicitedWait || resources.config.options().unsignalled();
    }

    /** With the queue lock. */
    public final void eventTaken() {
        untakenEvents--;
        if (srq != null && !detached) {
            srq.freeSlots(1);
        }
    }

    /** Queues the completions held back so far, and holds back no more. */
    public final void releaseEarlyCompletions() {
        lock.run(this::queueEarlyCompletions);
    }

    /** Tells whether the peer has been heard from before the connection was reported. */
    public final boolean hasEarlyCompletions() {
        lock.lock();
        try {
            return earlyCompletions != null && !earlyCompletions.isEmpty();
        } finally {
            lock.unlock();
        }
    }

    public final void addCountsTo(CounterSet sum) {
        lock.run(() -> counts.addTo(sum));
    }

    /** Frees the places in a shared queue that its events hold, since no one may ever take those. */
    public final void retire() {
        lock.run(() -> {
            detached = true;
            if (srq != null) {
                srq.freeSlots(untakenEvents);
            }
        });
    }

    @Override
    protected final void report(
            WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData) {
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

    /** The last piece reports the whole, with the first failure among them. */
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
                resources.config.zone().windows.invalidated(immediateData);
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
        resources.stateMachine.operationFailed(operation + " ended with " + status);
    }

    protected final int unfinished() {
        return (int) (posted() - finished()) - impliedPieces;
    }

    protected final int freeSlots() {
        return slotLimit - (int) (posted() - finished()) - untakenEvents;
    }

    /** Tells whether a transfer in this many pieces fits now. Those that find no spare place take ordinary ones. */
    protected final boolean hasRoomForPieces(int pieces) {
        return freeSlots() + Math.min(pieces - 1, capacity() - slotLimit) >= pieces;
    }

    protected final void countImpliedPieces(int change) {
        impliedPieces += change;
        slotLimit = Math.min(depth() + impliedPieces, capacity());
    }

    /** With the queue lock: runs an action, with that lock, once all has finished. Null cancels. */
    protected final void whenDrained(@Nullable Runnable action) {
        onDrained = action;
        reportIfDrained();
    }

    protected final void queueEarlyCompletions() {
        if (earlyCompletions != null) {
            earlyCompletions.forEach(event -> dispatcher.append(true).set(event));
            earlyCompletions = null;
        }
    }

    private void reportFailure(WorkRequest request, Operation operation, CompletionStatus status) {
        if (!request.isImplied()) {
            counts.failed(status);
            newEvent(true).setCompletion(this, request.cookie(), operation, status, 0, 0);
        }
    }

    private MutableEvent newEvent(boolean wakes) {
        untakenEvents++;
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
