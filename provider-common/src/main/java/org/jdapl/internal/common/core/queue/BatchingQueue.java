package org.jdapl.internal.common.core.queue;

import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jspecify.annotations.Nullable;

/**
 * The layer of an endpoint's work queue that decides whether a post may have slots, and writes the posts that take several:
 * batches, and transfers that must be split into pieces.
 */
public abstract sealed class BatchingQueue extends SubmittingQueue permits PostingQueue {
    final WorkRequestBuilder builder;

    /** Holds a copy of a transfer while its pieces are written. */
    private @Nullable WorkRequest unsplit;

    BatchingQueue(
            QueueOwner endpoint, QueueConfig config, WorkRequestBuilder builder, Consumer<String> failureHandler) {
        super(endpoint, config, failureHandler);
        this.builder = builder;
    }

    public final RequestBatch createBatch() {
        return new BufferedRequestBatch(endpoint, config, builder);
    }

    /**
     * Posts as many of a batch's checked requests as fit, and returns their number.
     *
     * @param peers the destination of each request, for a datagram endpoint
     */
    final int post(WorkRequest[] batch, @Nullable UdAddressHandle[] peers, int first, int count) {
        lock.lock();
        try {
            requireAllowed(Operation.SEND);
            int taken = Math.min(count, freeSlotsFor(count));
            if (!tryCommitPlain(batch, first, taken)) {
                taken = commitInGeneral(batch, peers, first, taken);
            }
            if (taken > 0) {
                submit();
            }
            return taken;
        } finally {
            lock.unlock();
        }
    }

    final boolean submitInPieces(WorkRequest request) {
        assert lock.isHeldByCurrentThread();
        if (unsplit == null) {
            unsplit = builder.newRequest();
        }
        // The request occupies the slot that its first piece needs.
        unsplit.copyFrom(request);
        boolean fits = commitInPieces(unsplit);
        submit();
        return fits;
    }

    final int freeSlotsFor(int wanted) {
        assert lock.isHeldByCurrentThread();
        if (freeSlots() < wanted && !receiving && mode == Mode.OPEN) {
            queuePair.reportAllRequests();
        }
        return freeSlots();
    }

    final void requireAllowed(Operation operation) {
        assert lock.isHeldByCurrentThread();
        if (mode != Mode.OPEN
                ? mode != Mode.FLUSHING || srq != null
                : WorkRequest.fetches(operation) && !readsAllowed) {
            throw rejection();
        }
    }

    /** Posts a batch's requests in the plain form, if all of them have one. */
    private boolean tryCommitPlain(WorkRequest[] batch, int first, int count) {
        if (plainZone == this) {
            return false;
        }
        for (int i = first; i < first + count; i++) {
            if (!batch[i].isPlainSend()) {
                return false;
            }
        }
        for (int i = first; i < first + count; i++) {
            WorkRequest send = batch[i];
            commitPlain(send.cookie(), send.registration(), send.address(), (int) send.length(), send.isSuppressed());
        }
        return true;
    }

    private int commitInGeneral(WorkRequest[] batch, @Nullable UdAddressHandle[] peers, int first, int count) {
        if (!copyToSlots(batch, peers, first, count)) {
            return commitInPieces(batch, first, count);
        }
        for (int i = 0; i < count; i++) {
            commit();
        }
        return count;
    }

    private int commitInPieces(WorkRequest[] batch, int first, int count) {
        int taken = 0;
        while (taken < count && commitInPieces(batch[first + taken])) {
            taken++;
        }
        return taken;
    }

    private boolean commitInPieces(WorkRequest whole) {
        assert lock.isHeldByCurrentThread();
        int count = whole.isUnsplit() ? builder.splitter().count(whole) : 1;
        if (!hasRoomForPieces(count) && mode == Mode.OPEN) {
            queuePair.reportAllRequests();
        }
        if (!hasRoomForPieces(count)) {
            return false;
        }
        endRun();
        useSpareSlots();
        countImpliedPieces(count - 1);
        for (long done = 0; count > 0; count--) {
            if (whole.isUnsplit()) {
                done = builder.splitter().writePiece(whole, done, get(posted()));
            } else {
                get(posted()).copyFrom(whole);
            }
            commit();
        }
        return true;
    }

    /**
     * Copies requests into the free slots, and returns false if any must be split. If one request is rejected, the
     * copies give back the address handles that they hold.
     */
    private boolean copyToSlots(WorkRequest[] batch, @Nullable UdAddressHandle[] peers, int first, int count) {
        assert lock.isHeldByCurrentThread();
        try {
            boolean anyUnsplit = false;
            for (int i = 0; i < count; i++) {
                WorkRequest request = get(posted() + i);
                request.copyFrom(batch[first + i]);
                requireAllowed(request.operation());
                requireMemoryOpen(request);
                UdAddressHandle peer = peers[first + i];
                if (peer != null) {
                    peer.setAsDestination(request);
                }
                anyUnsplit |= request.isUnsplit();
            }
            return !anyUnsplit;
        } catch (DatException rejected) {
            for (int i = 0; i < count; i++) {
                get(posted() + i).releaseResource(false);
            }
            throw rejected;
        }
    }

    private DatException rejection() {
        if (endpoint.isClosed()) {
            return endpoint.closedFailure();
        }
        if (mode == Mode.OPEN && config.isDatagram()) {
            return builder.notReliable();
        }
        String why;
        if (mode == Mode.CLOSED) {
            why = " was reset or modified during this post";
        } else if (srq != null) {
            why = " takes its receives from " + srq + "; post them there";
        } else if (mode == Mode.OPEN) {
            why = " cannot post an RDMA read or an atomic operation:"
                    + " its rdmaReadsOut or its peer's rdmaReadsIn is 0";
        } else {
            why = " is " + endpoint.state() + ", and requests can be posted only when it is CONNECTED";
        }
        return new DatException(ReturnType.INVALID_STATE, endpoint + why);
    }

    private static void requireMemoryOpen(WorkRequest request) {
        if (request.usesRevokedMemory()) {
            throw new DatException(
                    ReturnType.INVALID_HANDLE,
                    "the memory region of the batch's request with cookie " + request.cookie() + " is closed");
        }
    }
}
