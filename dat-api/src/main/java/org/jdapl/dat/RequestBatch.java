package org.jdapl.dat;

/**
 * Requests that reach the device in one call. Each is checked and copied as it is added, and means what the
 * {@link Endpoint} method of the same name means. A batch is reusable, also after a reset of its endpoint but not after a modify, and allocates only to grow.
 */
public interface RequestBatch {
    /** Adds a send, and returns this batch. */
    RequestBatch send(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

    /** Adds a gathered send, and returns this batch. */
    RequestBatch send(SegmentList segments, long cookie, CompletionFlags flags);

    /** Adds a datagram, and returns this batch. */
    RequestBatch sendTo(
            AddressHandle peer, LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

    /** Adds a gathered datagram, and returns this batch. */
    RequestBatch sendTo(AddressHandle peer, SegmentList segments, long cookie, CompletionFlags flags);

    /** Adds a send with invalidate, and returns this batch. */
    RequestBatch sendWithInvalidate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion window,
            long cookie,
            CompletionFlags flags);

    /** Adds a gathered send with invalidate, and returns this batch. */
    RequestBatch sendWithInvalidate(SegmentList segments, RemoteRegion window, long cookie, CompletionFlags flags);

    /** Adds an RDMA write, and returns this batch. */
    RequestBatch rdmaWrite(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            long cookie,
            CompletionFlags flags);

    /** Adds a gathered RDMA write, and returns this batch. */
    RequestBatch rdmaWrite(
            SegmentList segments, RemoteRegion target, long targetOffset, long cookie, CompletionFlags flags);

    /** Adds an RDMA write with immediate data, and returns this batch. */
    RequestBatch rdmaWriteWithImmediate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags);

    /** Adds a gathered RDMA write with immediate data, and returns this batch. */
    RequestBatch rdmaWriteWithImmediate(
            SegmentList segments,
            RemoteRegion target,
            long targetOffset,
            int immediateData,
            long cookie,
            CompletionFlags flags);

    /** Adds an RDMA read, and returns this batch. */
    RequestBatch rdmaRead(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion source,
            long sourceOffset,
            long cookie,
            CompletionFlags flags);

    /** Adds a scattered RDMA read, and returns this batch. */
    RequestBatch rdmaRead(
            SegmentList segments, RemoteRegion source, long sourceOffset, long cookie, CompletionFlags flags);

    /** Adds a fetch-and-add, and returns this batch. */
    RequestBatch fetchAndAdd(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long addend,
            long cookie,
            CompletionFlags flags);

    /** Adds a compare-and-swap, and returns this batch. */
    RequestBatch compareAndSwap(
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long expected,
            long replacement,
            long cookie,
            CompletionFlags flags);

    /** Posts as many requests as the queue has room for, in order, and returns how many. The rest stay in the batch. */
    int post();

    /** Returns how many requests wait to be posted. */
    int size();

    /** Drops the requests that wait to be posted. */
    void clear();
}
