package org.jdapl.dat;

/**
 * A list of requests that are posted to the device in one call, which costs less than a call for each request. Get a
 * batch from {@link Endpoint#createBatch}, add requests, and call {@link #post}.
 *
 * <p>Each method that adds a request corresponds to a post method of {@link Endpoint}: for example, {@code send}
 * corresponds to {@code postSend}. The arguments are checked and copied when the request is added.
 *
 * <p>A batch is reusable, and allocates only when it has to grow. It stays valid after {@link Endpoint#reset}, but not
 * after {@link Endpoint#modify}.
 */
public interface RequestBatch {
    /** Adds a send, and returns this batch. */
    RequestBatch send(LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

    /** Adds a send of several segments, and returns this batch. */
    RequestBatch send(SegmentList segments, long cookie, CompletionFlags flags);

    /** Adds a datagram, and returns this batch. */
    RequestBatch sendTo(
            AddressHandle peer, LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

    /** Adds a datagram of several segments, and returns this batch. */
    RequestBatch sendTo(AddressHandle peer, SegmentList segments, long cookie, CompletionFlags flags);

    /** Adds a send with invalidate, and returns this batch. */
    RequestBatch sendWithInvalidate(
            LocalMemoryRegion region,
            long offset,
            long length,
            RemoteRegion window,
            long cookie,
            CompletionFlags flags);

    /** Adds a send of several segments with invalidate, and returns this batch. */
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

    /** Adds an RDMA write of several segments, and returns this batch. */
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

    /** Adds an RDMA write of several segments with immediate data, and returns this batch. */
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

    /** Adds an RDMA read of several segments, and returns this batch. */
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

    /**
     * Posts, in order, as many requests as the endpoint's request queue has room for, and returns their number. The
     * remaining requests stay in the batch for the next call.
     */
    int post();

    /** Returns how many requests in this batch have not been posted. */
    int size();

    /** Discards the requests that have not been posted. */
    void clear();
}
