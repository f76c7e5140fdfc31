package org.jdapl.internal.common.core.endpoint;

import java.util.Set;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.queue.PostingQueue;
import org.jdapl.internal.common.core.queue.QueueOwner;

/** The data path of an endpoint, which passes each post to the current work queue and never takes the control lock. */
public abstract sealed class AbstractEndpoint extends Resource implements QueueOwner permits DatEp {
    // The queues of the current resources. These copies save each post a load, on which all its other loads depend.
    @SuppressWarnings("NullAway.Init")
    private volatile PostingQueue requests;

    @SuppressWarnings("NullAway.Init")
    private volatile PostingQueue receives;

    AbstractEndpoint(Resource creator) {
        super(Kind.ENDPOINT, creator);
    }

    final void postTo(EndpointResources resources) {
        requests = resources.requests;
        receives = resources.receives;
    }

    @Override
    public final boolean tryPostReceive(
            LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        return receives.postReceive(region, offset, length, cookie, flags);
    }

    @Override
    public final boolean tryPostReceive(SegmentList segments, long cookie, CompletionFlags flags) {
        return receives.postReceive(segments, cookie, flags);
    }

    // A burst of suppressed datagrams fills the queue only while the receiver is slow. So the forms that would throw
    // wait for a slot first.
    @Override
    public final void postSendTo(
            AddressHandle peer,
            LocalMemoryRegion region,
            long offset,
            long length,
            long cookie,
            CompletionFlags flags) {
        while (!tryPostSendTo(peer, region, offset, length, cookie, flags)) {
            if (!requests.awaitBlockedSend()) {
                QueueOwner.super.postSendTo(peer, region, offset, length, cookie, flags);
                return;
            }
        }
    }

    @Override
    public final void postSendTo(AddressHandle peer, SegmentList segments, long cookie, CompletionFlags flags) {
        while (!tryPostSendTo(peer, segments, cookie, flags)) {
            if (!requests.awaitBlockedSend()) {
                QueueOwner.super.postSendTo(peer, segments, cookie, flags);
                return;
            }
        }
    }

    @Override
    public final boolean tryPostSendTo(
            AddressHandle peer,
            LocalMemoryRegion region,
            long offset,
            long length,
            long cookie,
            CompletionFlags flags) {
        return requests.postDatagram(peer, region, offset, length, cookie, flags);
    }

    @Override
    public final boolean tryPostSendTo(AddressHandle peer, SegmentList segments, long cookie, CompletionFlags flags) {
        return requests.postDatagram(peer, segments, cookie, flags);
    }

    @Override
    public final boolean tryPostSendWithInvalidate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion window,
            long cookie,
            CompletionFlags flags) {
        return requests.post(Operation.SEND_WITH_INVALIDATE, region, offset, length, window, 0, 0, cookie, flags);
    }

    @Override
    public final boolean tryPostSendWithInvalidate(
            SegmentList segments, RemoteRegion window, long cookie, CompletionFlags flags) {
        return requests.post(Operation.SEND_WITH_INVALIDATE, segments, window, 0, 0, cookie, flags);
    }

    @Override
    public final boolean tryPostBind(
            MemoryWindow window,
            LocalMemoryRegion region,
            long offset,
            long length,
            Set<Privilege> privileges,
            long cookie,
            CompletionFlags flags) {
        return requestQueueAfterInvalidations().postBind(window, region, offset, length, privileges, cookie, flags);
    }

    @Override
    public final boolean tryPostUnbind(MemoryWindow window, long cookie, CompletionFlags flags) {
        return requestQueueAfterInvalidations().postUnbind(window, cookie, flags);
    }

    @Override
    public final boolean tryPostSend(
            LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        return requests.postSend(region, offset, length, cookie, flags);
    }

    @Override
    public final boolean tryPostSend(SegmentList segments, long cookie, CompletionFlags flags) {
        return requests.post(Operation.SEND, segments, null, 0, 0, cookie, flags);
    }

    @Override
    public final boolean tryPostRdmaWrite(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            long cookie,
            CompletionFlags flags) {
        return requests.post(Operation.RDMA_WRITE, region, offset, length, target, targetOffset, 0, cookie, flags);
    }

    @Override
    public final boolean tryPostRdmaWrite(
            SegmentList segments, RemoteRegion target, long targetOffset, long cookie, CompletionFlags flags) {
        return requests.post(Operation.RDMA_WRITE, segments, target, targetOffset, 0, cookie, flags);
    }

    @Override
    public final boolean tryPostRdmaWriteWithImmediate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        return requests.post(
                Operation.RDMA_WRITE_WITH_IMMEDIATE,
                region,
                offset,
                length,
                target,
                targetOffset,
                immediateData,
                cookie,
                flags);
    }

    @Override
    public final boolean tryPostRdmaWriteWithImmediate(
            SegmentList segments,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        return requests.post(
                Operation.RDMA_WRITE_WITH_IMMEDIATE, segments, target, targetOffset, immediateData, cookie, flags);
    }

    @Override
    public final boolean tryPostRdmaRead(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion source,
            long sourceOffset,
            long cookie,
            CompletionFlags flags) {
        return requests.post(Operation.RDMA_READ, region, offset, length, source, sourceOffset, 0, cookie, flags);
    }

    @Override
    public final boolean tryPostRdmaRead(
            SegmentList segments, RemoteRegion source, long sourceOffset, long cookie, CompletionFlags flags) {
        return requests.post(Operation.RDMA_READ, segments, source, sourceOffset, 0, cookie, flags);
    }

    @Override
    public final boolean tryPostFetchAndAdd(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long addend,
            long cookie,
            CompletionFlags flags) {
        return requests.postAtomic(
                Operation.FETCH_AND_ADD, result, resultOffset, target, targetOffset, addend, 0, cookie, flags);
    }

    @Override
    public final boolean tryPostCompareAndSwap(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long expected,
            long replacement,
            long cookie,
            CompletionFlags flags) {
        return requests.postAtomic(
                Operation.COMPARE_AND_SWAP,
                result,
                resultOffset,
                target,
                targetOffset,
                expected,
                replacement,
                cookie,
                flags);
    }

    @Override
    public final RequestBatch createBatch() {
        requireOpen();
        return requests.createBatch();
    }

    @Override
    public final int outstandingRequests() {
        requireOpen();
        return requests.outstanding();
    }

    @Override
    public final boolean waitsForPeersReceive() {
        requireOpen();
        return requests.waitsForPeersReceive();
    }

    @Override
    public final int outstandingReceives() {
        requireOpen();
        return receives.outstanding();
    }

    @Override
    public final PostingQueue requestQueue() {
        return requests;
    }

    /**
     * Returns the request queue after polling for keys that the peer has invalidated, since a device may fail a second
     * invalidation of one key.
     */
    private PostingQueue requestQueueAfterInvalidations() {
        receives.outstanding();
        return requests;
    }
}
