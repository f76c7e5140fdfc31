package org.jdapl.internal.common.core.queue;

import java.util.Set;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SegmentList;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.endpoint.EndpointResources;
import org.jdapl.internal.common.core.memory.DatLmr;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jspecify.annotations.Nullable;

/** The requests or the receives of an endpoint: the half that takes posts. Each post returns false if there is no room. */
public final class PostingQueue extends CompletingQueue {
    /** What happens to a post. */
    public enum Mode {
        OPEN,
        REJECTING,
        FLUSHING,
        CLOSED
    }

    private final WorkRequestBuilder builder;
    private Mode mode;
    private boolean readsAllowed;
    private boolean bindsAllowed = true;
    private @Nullable WorkRequest unsplit;

    public PostingQueue(EndpointResources resources, boolean receiving) {
        super(resources, receiving);
        builder = resources.builder;
        mode = (receiving ? srq == null : resources.config.isDatagram()) ? Mode.OPEN : Mode.REJECTING;
    }

    // The two commonest posts have methods of their own, so that the JIT compiles each for its operation alone.

    public boolean postSend(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        lock.lock();
        try {
            WorkRequest request = next(Operation.SEND);
            if (request == null) {
                return false;
            }
            builder.begin(request, Operation.SEND, cookie, flags, region, offset, length);
            commit();
            submitRequests();
            return true;
        } finally {
            lock.unlock();
        }
    }

    public boolean postReceive(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        lock.lock();
        try {
            WorkRequest receive = next(Operation.RECEIVE);
            if (receive == null) {
                return false;
            }
            builder.begin(receive, Operation.RECEIVE, cookie, flags, region, offset, length);
            builder.requireRoomForHeader(receive);
            commit();
            submitReceives();
            return true;
        } finally {
            lock.unlock();
        }
    }

    public boolean post(
            Operation operation,
            LocalMemoryRegion region,
            long offset,
            long length,
            @Nullable RemoteRegion remote,
            long remoteOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        lock.lock();
        try {
            WorkRequest request = next(operation);
            if (request == null) {
                return false;
            }
            builder.begin(request, operation, cookie, flags, region, offset, length);
            builder.setRemote(request, remote, remoteOffset, immediateData);
            return request.isUnsplit() ? submitInPieces(request) : submitNext();
        } finally {
            lock.unlock();
        }
    }

    public boolean post(
            Operation operation,
            SegmentList segments,
            @Nullable RemoteRegion remote,
            long remoteOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        lock.lock();
        try {
            WorkRequest request = next(operation);
            if (request == null) {
                return false;
            }
            builder.begin(request, operation, cookie, flags);
            builder.addLocal(request, segments);
            builder.setRemote(request, remote, remoteOffset, immediateData);
            return request.isUnsplit() ? submitInPieces(request) : submitNext();
        } finally {
            lock.unlock();
        }
    }

    public boolean postAtomic(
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
            WorkRequest request = next(operation);
            if (request == null) {
                return false;
            }
            builder.begin(request, operation, cookie, flags);
            builder.setAtomic(request, result, resultOffset, target, targetOffset, operand, replacement);
            return submitNext();
        } finally {
            lock.unlock();
        }
    }

    public boolean postDatagram(
            AddressHandle peer,
            LocalMemoryRegion region,
            long offset,
            long length,
            long cookie,
            CompletionFlags flags) {
        UdAddressHandle handle = builder.checked(peer);
        lock.lock();
        try {
            WorkRequest request = next(Operation.SEND);
            if (request == null) {
                return false;
            }
            builder.beginDatagram(request, cookie, flags);
            builder.addLocal(request, region, offset, length);
            handle.setAsDestination(request);
            return submitNext();
        } finally {
            lock.unlock();
        }
    }

    public boolean postDatagram(AddressHandle peer, SegmentList segments, long cookie, CompletionFlags flags) {
        UdAddressHandle handle = builder.checked(peer);
        lock.lock();
        try {
            WorkRequest request = next(Operation.SEND);
            if (request == null) {
                return false;
            }
            builder.beginDatagram(request, cookie, flags);
            builder.addLocal(request, segments);
            handle.setAsDestination(request);
            return submitNext();
        } finally {
            lock.unlock();
        }
    }

    public boolean postBind(
            MemoryWindow window,
            LocalMemoryRegion memory,
            long offset,
            long length,
            Set<Privilege> privileges,
            long cookie,
            CompletionFlags flags) {
        DatRmr ours = builder.checked(window);
        DatLmr region = builder.checkedForWindow(memory, offset, length);
        int granted = DatRmr.remoteBits(privileges);
        lock.lock();
        try {
            requireAllowed(Operation.BIND);
            // A window serves only the queue pair that bound it, and here the peer's accesses come to another.
            if (!bindsAllowed) {
                throw new DatException(
                        ReturnType.MODEL_NOT_SUPPORTED,
                        endpoint
                                + " can bind no window, since its peer has the locality MSS; give that side's entry proxy=mxs");
            }
            // Only a post with this lock can bind it here, so this is the most that it needs.
            int places = ours.isBoundThrough(this) ? 2 : 1;
            if (places > depth()) {
                throw Checks.invalid(ours + " is bound, and rebinding takes a requestDepth of 2; unbind it first");
            }
            if (freeSlotsFor(places) < places) {
                return false;
            }
            WorkRequest bind = get(posted() + places - 1);
            builder.begin(bind, Operation.BIND, cookie, flags);
            ours.bind(
                    this, mode == Mode.OPEN, places == 2 ? get(posted()) : null, bind, region, offset, length, granted);
            if (places == 2) {
                commit();
            }
            return submitNext();
        } finally {
            lock.unlock();
        }
    }

    public boolean postUnbind(MemoryWindow window, long cookie, CompletionFlags flags) {
        DatRmr ours = builder.checked(window);
        lock.lock();
        try {
            WorkRequest request = next(Operation.UNBIND);
            if (request == null) {
                return false;
            }
            builder.begin(request, Operation.UNBIND, cookie, flags);
            ours.unbind(this, request);
            return submitNext();
        } finally {
            lock.unlock();
        }
    }

    /**
     * Posts as many as fit of some requests that a writer has checked, and returns how many.
     *
     * @param peers for a datagram endpoint, where each request goes
     */
    int post(WorkRequest[] batch, @Nullable UdAddressHandle[] peers, int first, int count) {
        lock.lock();
        try {
            requireAllowed(Operation.SEND);
            int taken = Math.min(count, freeSlotsFor(count));
            if (copyToSlots(batch, peers, first, taken)) {
                for (int i = 0; i < taken; i++) {
                    commit();
                }
            } else {
                taken = commitInPieces(batch, first, taken);
            }
            if (taken > 0) {
                submit();
            }
            return taken;
        } finally {
            lock.unlock();
        }
    }

    /** Returns how many are not known to have finished, after a look at the device. */
    public int outstanding() {
        lock.lock();
        try {
            if (mode != Mode.CLOSED) {
                completionQueue().progress();
                if (!receiving && unfinished() > 0) {
                    resources.queuePair.reportAllRequests();
                }
            }
            return unfinished();
        } finally {
            lock.unlock();
        }
    }

    public void open(boolean withReads, boolean withBinds) {
        lock.run(() -> {
            mode = Mode.OPEN;
            readsAllowed = withReads;
            bindsAllowed = withBinds;
        });
    }

    /** Refuses new requests, and runs an action, with the queue lock, when the last one has finished. */
    public void drain(Runnable action) {
        lock.run(() -> {
            mode = Mode.REJECTING;
            resources.queuePair.reportAllRequests();
            whenDrained(action);
        });
    }

    /** Flushes what the stopped queue pair left, and deals with later posts in the given way. */
    public void flush(Mode next) {
        lock.run(() -> {
            mode = next;
            whenDrained(null);
            queueEarlyCompletions();
            flush();
        });
    }

    /** Flushes for a queue pair that is about to be restarted. Later posts wait for {@link #resume}. */
    public void flushForRestart() {
        lock.run(this::reset);
    }

    public void resume() {
        lock.run(this::submit);
    }

    /**
     * Hands the receives of an endpoint that has never been connected to a queue that no other thread knows yet, and
     * takes no more. It throws, with nothing changed, if they do not fit.
     */
    public void handOver(PostingQueue successor) {
        lock.run(() -> {
            for (long number = finished(); number < posted(); number++) {
                if (successor.srq != null
                        || successor.freeSlots() == 0
                        || successor.resources.config.zone() != resources.config.zone()
                        || get(number).rangeCount() > successor.resources.config.maxSegments(true)
                        || get(number).segmentCount() > successor.maxSegments()) {
                    successor.forgetUnfinished();
                    throw new DatException(
                            ReturnType.INVALID_STATE,
                            "the " + unfinished() + " receives posted to " + endpoint
                                    + " do not fit the new zone, receiveDepth, maxSegments or shared receive queue");
                }
                successor.get(successor.posted()).copyFrom(get(number));
                successor.commit();
            }
            forgetUnfinished();
            mode = Mode.CLOSED;
        });
        successor.resume();
    }

    /** Returns the slot for one more operation, or null if there is no room. */
    private @Nullable WorkRequest next(Operation operation) {
        requireAllowed(operation);
        return freeSlotsFor(1) == 0 ? null : get(posted());
    }

    private boolean submitNext() {
        commit();
        submit();
        return true;
    }

    private boolean submitInPieces(WorkRequest request) {
        if (unsplit == null) {
            unsplit = builder.newRequest();
        }
        // It is in the slot that its first piece needs.
        unsplit.copyFrom(request);
        boolean fits = commitInPieces(unsplit);
        submit();
        return fits;
    }

    private int commitInPieces(WorkRequest[] batch, int first, int count) {
        int taken = 0;
        while (taken < count && commitInPieces(batch[first + taken])) {
            taken++;
        }
        return taken;
    }

    private boolean commitInPieces(WorkRequest whole) {
        int count = whole.isUnsplit() ? builder.splitter.count(whole) : 1;
        if (!hasRoomForPieces(count) && mode == Mode.OPEN) {
            resources.queuePair.reportAllRequests();
        }
        if (!hasRoomForPieces(count)) {
            return false;
        }
        useSpareSlots();
        countImpliedPieces(count - 1);
        for (long done = 0; count > 0; count--) {
            if (whole.isUnsplit()) {
                done = builder.splitter.writePiece(whole, done, get(posted()));
            } else {
                get(posted()).copyFrom(whole);
            }
            commit();
        }
        return true;
    }

    /** Copies requests into the free slots, and tells whether they can stay as they are. If one is refused, none holds anything. */
    private boolean copyToSlots(WorkRequest[] batch, @Nullable UdAddressHandle[] peers, int first, int count) {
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

    private int freeSlotsFor(int wanted) {
        if (freeSlots() < wanted && !receiving && mode == Mode.OPEN) {
            resources.queuePair.reportAllRequests();
        }
        return freeSlots();
    }

    private void submit() {
        if (receiving) {
            submitReceives();
        } else {
            submitRequests();
        }
    }

    private void submitRequests() {
        if (mode == Mode.OPEN) {
            resources.queuePair.submitRequests();
        } else {
            flush();
        }
    }

    private void submitReceives() {
        if (mode == Mode.OPEN) {
            resources.queuePair.submitReceives();
        } else {
            flush();
        }
    }

    private void requireAllowed(Operation operation) {
        if (mode != Mode.OPEN
                ? mode != Mode.FLUSHING || srq != null
                : WorkRequest.fetches(operation) && !readsAllowed) {
            throw rejection();
        }
    }

    private DatException rejection() {
        if (endpoint.isClosed()) {
            return endpoint.closedFailure();
        }
        if (mode == Mode.OPEN && resources.config.isDatagram()) {
            return builder.notReliable();
        }
        String why;
        if (mode == Mode.CLOSED) {
            why = " was reset or modified during this post";
        } else if (srq != null) {
            why = " takes its receives from " + srq + "; post them there";
        } else if (mode == Mode.OPEN) {
            why = " can post no RDMA read or atomic operation: its rdmaReadsOut or its peer's rdmaReadsIn is 0";
        } else {
            why = " is " + endpoint.state() + ", and takes requests only when it is CONNECTED";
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
