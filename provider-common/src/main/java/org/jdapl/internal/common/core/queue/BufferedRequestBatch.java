package org.jdapl.internal.common.core.queue;

import java.util.Arrays;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SegmentList;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jspecify.annotations.Nullable;

/** Checked requests that are buffered until they are copied into an endpoint's request queue together. */
final class BufferedRequestBatch implements RequestBatch {
    private final QueueOwner endpoint;
    private final QueueConfig config;
    private final WorkRequestBuilder builder;

    /** Guards the buffer. A request that one thread copied while another rewrote it could point at any memory. */
    private final QueueLock lock = new QueueLock();

    private WorkRequest[] requests = {};
    private @Nullable UdAddressHandle[] peers = {};
    private int first;
    private int end;

    BufferedRequestBatch(QueueOwner endpoint, QueueConfig config, WorkRequestBuilder builder) {
        this.endpoint = endpoint;
        this.config = config;
        this.builder = builder;
    }

    @Override
    public RequestBatch send(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        lock.lock();
        try {
            builder.begin(next(), Operation.SEND, cookie, flags, region, offset, length);
            end++;
            return this;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public RequestBatch send(SegmentList segments, long cookie, CompletionFlags flags) {
        return add(Operation.SEND, segments, null, 0, 0, cookie, flags);
    }

    @Override
    public RequestBatch sendTo(
            AddressHandle peer,
            LocalMemoryRegion region,
            long offset,
            long length,
            long cookie,
            CompletionFlags flags) {
        UdAddressHandle handle = builder.checked(peer);
        lock.lock();
        try {
            builder.addLocal(beginDatagram(cookie, flags), region, offset, length);
            peers[end++] = handle;
            return this;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public RequestBatch sendTo(AddressHandle peer, SegmentList segments, long cookie, CompletionFlags flags) {
        UdAddressHandle handle = builder.checked(peer);
        lock.lock();
        try {
            builder.addLocal(beginDatagram(cookie, flags), segments);
            peers[end++] = handle;
            return this;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public RequestBatch sendWithInvalidate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion window,
            long cookie,
            CompletionFlags flags) {
        return add(Operation.SEND_WITH_INVALIDATE, region, offset, length, window, 0, 0, cookie, flags);
    }

    @Override
    public RequestBatch sendWithInvalidate(
            SegmentList segments, RemoteRegion window, long cookie, CompletionFlags flags) {
        return add(Operation.SEND_WITH_INVALIDATE, segments, window, 0, 0, cookie, flags);
    }

    @Override
    public RequestBatch rdmaWrite(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            long cookie,
            CompletionFlags flags) {
        return add(Operation.RDMA_WRITE, region, offset, length, target, targetOffset, 0, cookie, flags);
    }

    @Override
    public RequestBatch rdmaWrite(
            SegmentList segments, RemoteRegion target, long targetOffset, long cookie, CompletionFlags flags) {
        return add(Operation.RDMA_WRITE, segments, target, targetOffset, 0, cookie, flags);
    }

    @Override
    public RequestBatch rdmaWriteWithImmediate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        return add(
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
    public RequestBatch rdmaWriteWithImmediate(
            SegmentList segments,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        return add(Operation.RDMA_WRITE_WITH_IMMEDIATE, segments, target, targetOffset, immediateData, cookie, flags);
    }

    @Override
    public RequestBatch rdmaRead(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion source,
            long sourceOffset,
            long cookie,
            CompletionFlags flags) {
        return add(Operation.RDMA_READ, region, offset, length, source, sourceOffset, 0, cookie, flags);
    }

    @Override
    public RequestBatch rdmaRead(
            SegmentList segments, RemoteRegion source, long sourceOffset, long cookie, CompletionFlags flags) {
        return add(Operation.RDMA_READ, segments, source, sourceOffset, 0, cookie, flags);
    }

    @Override
    public RequestBatch fetchAndAdd(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long addend,
            long cookie,
            CompletionFlags flags) {
        return addAtomic(Operation.FETCH_AND_ADD, result, resultOffset, target, targetOffset, addend, 0, cookie, flags);
    }

    @Override
    public RequestBatch compareAndSwap(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long expected,
            long replacement,
            long cookie,
            CompletionFlags flags) {
        return addAtomic(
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
    @SuppressWarnings("ReferenceEquality") // A reset keeps the configuration, and a modify replaces it.
    public int post() {
        PostingQueue queue = endpoint.requestQueue();
        if (queue.config != config) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    endpoint + " has been modified since this batch was created; create a new one");
        }
        lock.lock();
        try {
            int taken = queue.post(requests, peers, first, end - first);
            first += taken;
            return taken;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public int size() {
        lock.lock();
        try {
            return end - first;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void clear() {
        lock.lock();
        first = end;
        lock.unlock();
    }

    private RequestBatch add(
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
            builder.begin(next(), operation, cookie, flags, region, offset, length);
            return commit(remote, remoteOffset, immediateData);
        } finally {
            lock.unlock();
        }
    }

    private RequestBatch add(
            Operation operation,
            SegmentList segments,
            @Nullable RemoteRegion remote,
            long remoteOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        lock.lock();
        try {
            builder.addLocal(begin(operation, cookie, flags), segments);
            return commit(remote, remoteOffset, immediateData);
        } finally {
            lock.unlock();
        }
    }

    private RequestBatch addAtomic(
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
            builder.setAtomic(
                    begin(operation, cookie, flags), result, resultOffset, target, targetOffset, operand, replacement);
            end++;
            return this;
        } finally {
            lock.unlock();
        }
    }

    private WorkRequest begin(Operation operation, long cookie, CompletionFlags flags) {
        WorkRequest request = next();
        builder.begin(request, operation, cookie, flags);
        return request;
    }

    private WorkRequest beginDatagram(long cookie, CompletionFlags flags) {
        WorkRequest request = next();
        builder.beginDatagram(request, cookie, flags);
        return request;
    }

    private WorkRequest next() {
        assert lock.isHeldByCurrentThread();
        if (first == end) {
            first = 0;
            end = 0;
        }
        if (end == requests.length) {
            makeRoom();
        }

        return requests[end];
    }

    /** Completes the request and only then counts it, so that a rejected request leaves no trace. */
    private RequestBatch commit(@Nullable RemoteRegion remote, long offset, int immediateData) {
        assert lock.isHeldByCurrentThread();
        builder.setRemote(requests[end], remote, offset, immediateData);
        end++;
        return this;
    }

    private void makeRoom() {
        assert lock.isHeldByCurrentThread();
        if (first > end - first) {
            for (int i = first; i < end; i++) {
                requests[i - first].copyFrom(requests[i]);
                peers[i - first] = peers[i];
            }
            end -= first;
            first = 0;
        } else {
            WorkRequest[] larger = new WorkRequest[Math.max(16, 2 * end)];
            Arrays.setAll(larger, i -> i < end ? requests[i] : builder.newRequest());
            requests = larger;
            peers = Arrays.copyOf(peers, larger.length);
        }
    }
}
