package org.jdapl.internal.common.core.queue;

import java.util.Set;
import java.util.function.Consumer;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SegmentList;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.memory.DatLmr;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.NotInlined;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's request queue or receive queue. This layer checks the posts and writes them to slots. Each post returns
 * false if the queue is full.
 */
public final class PostingQueue extends BatchingQueue {
    private final long maxPlainLength;

    /**
     * Holds a transfer that may never need a slot, since a long copy would have pushed each slot out of the CPU's caches.
     */
    private final WorkRequest scratch = new WorkRequest(1);

    /** @param failureHandler gets the reason, under the queue lock, when an operation of this queue has failed */
    public PostingQueue(
            QueueOwner endpoint, QueueConfig config, WorkRequestBuilder builder, Consumer<String> failureHandler) {
        super(endpoint, config, builder, failureHandler);
        maxPlainLength =
                Math.min(Integer.MAX_VALUE, config.zone().adapter().attributes().maxTransferSize());
    }

    // The two commonest posts take the plain form if they can.
    // All others, and all that are invalid, go the general way.

    public boolean postSend(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        QueueLock biased = lock;
        if (biased.tryLockBiased()) {
            try {
                if (region instanceof DatLmr ours
                        && isPlainSend(ours, offset, length, flags)
                        && freeSlots() > 0
                        && trySendAtOnce(ours, offset, (int) length, cookie, flags == CompletionFlags.SUPPRESS)) {
                    return true;
                }
            } finally {
                biased.unlockBiased();
            }
        }
        return SlowPaths.queueSend(this, region, offset, length, cookie, flags);
    }

    public boolean postReceive(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        QueueLock biased = lock;
        if (biased.tryLockBiased()) {
            try {
                if (region instanceof DatLmr ours && isPlainReceive(ours, offset, length, flags) && freeSlots() > 0) {
                    commitReceive(ours, offset, (int) length, cookie);
                    return true;
                }
            } finally {
                biased.unlockBiased();
            }
        }
        return SlowPaths.queueReceive(this, region, offset, length, cookie, flags);
    }

    public boolean postReceive(SegmentList segments, long cookie, CompletionFlags flags) {
        return afterReceive(post(Operation.RECEIVE, segments, null, 0, 0, cookie, flags));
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
            boolean atOnce = mayTransferAtOnce(operation);
            WorkRequest described = atOnce ? scratch : request;
            builder.begin(described, operation, cookie, flags, region, offset, length);
            builder.setRemote(described, remote, remoteOffset, immediateData);
            if (atOnce && !described.isUnsplit() && queuePair.tryTransfer(described)) {
                report(described, operation, CompletionStatus.SUCCESS, described.length(), 0);
                return true;
            }
            if (atOnce) {
                request.copyFrom(described);
            }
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
        ours.renewIfRevoked();
        lock.lock();
        try {
            requireAllowed(Operation.BIND);
            // A window serves only the QP that bound it, and here the peer's accesses arrive at another QP.
            if (!bindsAllowed) {
                throw new DatException(
                        ReturnType.MODEL_NOT_SUPPORTED,
                        endpoint + " cannot bind a window, since its peer has the locality"
                                + " MSS (the peer sends through a proxy, but receives directly);"
                                + " put proxy=mxs in field 8 of the peer's dat.conf entry");
            }
            // Only a holder of this lock can bind the window through this queue, so the need cannot grow.
            int slotsNeeded = ours.isBoundThrough(this) ? 2 : 1;
            if (slotsNeeded > depth()) {
                throw Checks.invalid(ours + " is already bound, and rebinding needs a"
                        + " requestDepth of at least 2; unbind the window first");
            }
            if (freeSlotsFor(slotsNeeded) < slotsNeeded) {
                return false;
            }
            WorkRequest bind = get(posted() + slotsNeeded - 1);
            builder.begin(bind, Operation.BIND, cookie, flags);
            boolean described = ours.bind(
                    this,
                    mode == Mode.OPEN,
                    slotsNeeded == 2 ? get(posted()) : null,
                    bind,
                    region,
                    offset,
                    length,
                    granted);
            if (described) {
                if (slotsNeeded == 2) {
                    commit();
                }
                return submitNext();
            }
        } finally {
            lock.unlock();
        }
        // Another thread has just closed the region or the connection of the window's earlier binding.
        return postBind(window, memory, offset, length, privileges, cookie, flags);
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

    private boolean queueSend(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        lock.lock();
        try {
            if (region instanceof DatLmr ours && isPlainSend(ours, offset, length, flags)) {
                if (freeSlotsFor(1) == 0) {
                    return false;
                }
                boolean suppressed = flags == CompletionFlags.SUPPRESS;
                if (!trySendAtOnce(ours, offset, (int) length, cookie, suppressed)) {
                    commitPlain(cookie, ours.registration(), ours.address() + offset, (int) length, suppressed);
                    submit();
                }
                return true;
            }
        } finally {
            lock.unlock();
        }
        return post(Operation.SEND, region, offset, length, null, 0, 0, cookie, flags);
    }

    private boolean queueReceive(
            LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        lock.lock();
        try {
            if (region instanceof DatLmr ours && isPlainReceive(ours, offset, length, flags) && freeSlots() > 0) {
                commitReceive(ours, offset, (int) length, cookie);
                return true;
            }
        } finally {
            lock.unlock();
        }
        return afterReceive(post(Operation.RECEIVE, region, offset, length, null, 0, 0, cookie, flags));
    }

    private boolean isPlainSend(DatLmr region, long offset, long length, CompletionFlags flags) {
        return (flags == CompletionFlags.SUPPRESS || flags == CompletionFlags.DEFAULT)
                && length <= maxPlainLength
                && region.hasPlainRange(plainZone, offset, length);
    }

    private boolean isPlainReceive(DatLmr region, long offset, long length, CompletionFlags flags) {
        return flags == CompletionFlags.DEFAULT
                && length <= maxPlainLength
                && region.takesLocalWrites()
                && region.hasPlainRange(plainZone, offset, length);
    }

    /** The slot is written first, so that no value has to be saved on the stack across the device's call. */
    private boolean trySendAtOnce(DatLmr region, long offset, int length, long cookie, boolean suppressed) {
        Registration memory = region.registration();
        long address = region.address() + offset;
        writePlain(cookie, memory, address, length, suppressed);
        if (!queuePair.trySend(memory, address, length, suppressed)) {
            return false;
        }
        commitWritten();
        return true;
    }

    private void commitReceive(DatLmr region, long offset, int length, long cookie) {
        commitPlain(cookie, region.registration(), region.address() + offset, length, false);
        if (needsSubmission()) {
            queuePair.submitReceives();
        }
    }

    private boolean mayTransferAtOnce(Operation operation) {
        return (operation == Operation.RDMA_WRITE || operation == Operation.RDMA_READ)
                && mode == Mode.OPEN
                && finished() == posted()
                && queuePair.transfersAtOnce();
    }

    private boolean afterReceive(boolean posted) {
        if (posted) {
            awaitReceivesPosted();
        }
        return posted;
    }

    /** Returns the slot for one more operation, or null if there is no room. */
    private @Nullable WorkRequest next(Operation operation) {
        assert lock.isHeldByCurrentThread();
        requireAllowed(operation);
        return freeSlotsFor(1) == 0 ? null : get(posted());
    }

    private boolean submitNext() {
        assert lock.isHeldByCurrentThread();
        commit();
        submit();
        return true;
    }

    /** See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class SlowPaths extends NotInlined {
        static boolean queueSend(
                PostingQueue queue,
                LocalMemoryRegion region,
                long offset,
                long length,
                long cookie,
                CompletionFlags flags) {
            return queue.queueSend(region, offset, length, cookie, flags);
        }

        static boolean queueReceive(
                PostingQueue queue,
                LocalMemoryRegion region,
                long offset,
                long length,
                long cookie,
                CompletionFlags flags) {
            return queue.queueReceive(region, offset, length, cookie, flags);
        }
    }
}
