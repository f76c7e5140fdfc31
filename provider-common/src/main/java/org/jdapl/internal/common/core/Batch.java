package org.jdapl.internal.common.core;

import java.util.Arrays;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.internal.common.device.WorkRequest;
import org.jspecify.annotations.Nullable;

/** Checked requests that wait to be copied into an endpoint's queue together. */
final class Batch implements RequestBatch {
    private final EndpointQueue queue;
    private final RequestWriter writer;
    private WorkRequest[] requests = {};
    private int first;
    private int end;

    Batch(EndpointQueue queue, RequestWriter writer) {
        this.queue = queue;
        this.writer = writer;
    }

    @Override
    public RequestBatch send(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
        writer.addLocal(begin(Operation.SEND, cookie, flags), region, offset, length);
        return add(null, 0, 0);
    }

    @Override
    public RequestBatch send(SegmentList segments, long cookie, CompletionFlags flags) {
        writer.addLocal(begin(Operation.SEND, cookie, flags), segments);
        return add(null, 0, 0);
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
        writer.addLocal(begin(Operation.RDMA_WRITE, cookie, flags), region, offset, length);
        return add(target, targetOffset, 0);
    }

    @Override
    public RequestBatch rdmaWrite(
            SegmentList segments, RemoteRegion target, long targetOffset, long cookie, CompletionFlags flags) {
        writer.addLocal(begin(Operation.RDMA_WRITE, cookie, flags), segments);
        return add(target, targetOffset, 0);
    }

    @Override
    public RequestBatch rdmaWriteWithImmediate(
            SegmentList segments,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags) {
        writer.addLocal(begin(Operation.RDMA_WRITE_WITH_IMMEDIATE, cookie, flags), segments);
        return add(target, targetOffset, immediateData);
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
        writer.addLocal(begin(Operation.RDMA_READ, cookie, flags), region, offset, length);
        return add(source, sourceOffset, 0);
    }

    @Override
    public RequestBatch rdmaRead(
            SegmentList segments, RemoteRegion source, long sourceOffset, long cookie, CompletionFlags flags) {
        writer.addLocal(begin(Operation.RDMA_READ, cookie, flags), segments);
        return add(source, sourceOffset, 0);
    }

    @Override
    public int post() {
        int taken = queue.post(requests, first, size());
        first += taken;
        if (first == end) {
            clear();
        }
        return taken;
    }

    @Override
    public int size() {
        return end - first;
    }

    @Override
    public void clear() {
        first = 0;
        end = 0;
    }

    private WorkRequest begin(Operation operation, long cookie, CompletionFlags flags) {
        if (end == requests.length) {
            makeRoom();
        }
        requests[end].begin(operation, cookie, flags);
        return requests[end];
    }

    /** Counts the request only now, so that one which was refused leaves no trace. */
    private RequestBatch add(@Nullable RemoteRegion remote, long offset, int immediateData) {
        writer.setRemote(requests[end], remote, offset, immediateData);
        end++;
        return this;
    }

    private void makeRoom() {
        if (first > size()) {
            for (int i = first; i < end; i++) {
                requests[i - first].copyFrom(requests[i]);
            }
            end -= first;
            first = 0;
        } else {
            WorkRequest[] larger = new WorkRequest[Math.max(16, 2 * end)];
            Arrays.setAll(larger, i -> i < end ? requests[i] : writer.newRequest());
            requests = larger;
        }
    }
}
