package org.jdapl.tests.differential;

import static org.jdapl.dat.Operation.COMPARE_AND_SWAP;
import static org.jdapl.dat.Operation.FETCH_AND_ADD;

import java.util.List;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;

/** A request that has not been posted yet. It is valid or not as its fields are. */
final class Request {
    final Operation operation;
    final long cookie;

    List<Range> local = List.of();
    CompletionFlags flags = CompletionFlags.DEFAULT;

    /** The target is null for a plain send. */
    Target target;

    /** The destination is null unless the request is a datagram. */
    AddressHandle destination;

    /** The immediate data, the addend or the expected value. */
    long operand;

    Request(Operation operation, long cookie) {
        this.operation = operation;
        this.cookie = cookie;
    }

    boolean isAtomic() {
        return operation == FETCH_AND_ADD || operation == COMPARE_AND_SWAP;
    }

    /** Posts the request unless the queue is full. A single segment goes without a list. */
    boolean tryPost(Endpoint endpoint) {
        SegmentList list = Range.segmentsOf(local);
        if (local.size() == 1) {
            LocalMemoryRegion region = list.region(0);
            long offset = list.offset(0);
            long length = list.length(0);
            return switch (operation) {
                case SEND ->
                    destination == null
                            ? endpoint.tryPostSend(region, offset, length, cookie, flags)
                            : endpoint.tryPostSendTo(destination, region, offset, length, cookie, flags);
                case RDMA_WRITE ->
                    endpoint.tryPostRdmaWrite(region, offset, length, target.region(), target.offset(), cookie, flags);
                case RDMA_READ ->
                    endpoint.tryPostRdmaRead(region, offset, length, target.region(), target.offset(), cookie, flags);
                case FETCH_AND_ADD ->
                    endpoint.tryPostFetchAndAdd(
                            region, offset, target.region(), target.offset(), operand, cookie, flags);
                case COMPARE_AND_SWAP ->
                    endpoint.tryPostCompareAndSwap(
                            region, offset, target.region(), target.offset(), operand, ~operand, cookie, flags);
                case SEND_WITH_INVALIDATE ->
                    endpoint.tryPostSendWithInvalidate(region, offset, length, target.region(), cookie, flags);
                case RDMA_WRITE_WITH_IMMEDIATE ->
                    endpoint.tryPostRdmaWriteWithImmediate(
                            region, offset, length, target.region(), target.offset(), (int) operand, cookie, flags);
                default -> throw new AssertionError(operation + " is not posted this way");
            };
        }
        return tryPost(endpoint, list);
    }

    void addTo(RequestBatch batch) {
        SegmentList list = Range.segmentsOf(local);
        switch (operation) {
            case SEND -> {
                if (destination == null) {
                    batch.send(list, cookie, flags);
                } else {
                    batch.sendTo(destination, list, cookie, flags);
                }
            }
            case SEND_WITH_INVALIDATE -> batch.sendWithInvalidate(list, target.region(), cookie, flags);
            case RDMA_WRITE -> batch.rdmaWrite(list, target.region(), target.offset(), cookie, flags);
            case RDMA_WRITE_WITH_IMMEDIATE ->
                batch.rdmaWriteWithImmediate(list, target.region(), target.offset(), (int) operand, cookie, flags);
            case RDMA_READ -> batch.rdmaRead(list, target.region(), target.offset(), cookie, flags);
            case FETCH_AND_ADD ->
                batch.fetchAndAdd(
                        list.region(0), list.offset(0), target.region(), target.offset(), operand, cookie, flags);
            case COMPARE_AND_SWAP ->
                batch.compareAndSwap(
                        list.region(0),
                        list.offset(0),
                        target.region(),
                        target.offset(),
                        operand,
                        ~operand,
                        cookie,
                        flags);
            default -> throw new AssertionError(operation + " cannot be in a batch");
        }
    }

    @Override
    public String toString() {
        return operation + " " + cookie + " " + local + (target == null ? "" : " " + target) + " " + flags;
    }

    private boolean tryPost(Endpoint endpoint, SegmentList list) {
        return switch (operation) {
            case SEND ->
                destination == null
                        ? endpoint.tryPostSend(list, cookie, flags)
                        : endpoint.tryPostSendTo(destination, list, cookie, flags);
            case SEND_WITH_INVALIDATE -> endpoint.tryPostSendWithInvalidate(list, target.region(), cookie, flags);
            case RDMA_WRITE -> endpoint.tryPostRdmaWrite(list, target.region(), target.offset(), cookie, flags);
            case RDMA_WRITE_WITH_IMMEDIATE ->
                endpoint.tryPostRdmaWriteWithImmediate(
                        list, target.region(), target.offset(), (int) operand, cookie, flags);
            case RDMA_READ -> endpoint.tryPostRdmaRead(list, target.region(), target.offset(), cookie, flags);
            default -> throw new AssertionError(operation + " takes no list");
        };
    }
}
