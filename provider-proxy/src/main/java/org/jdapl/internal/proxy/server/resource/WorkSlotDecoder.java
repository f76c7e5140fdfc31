package org.jdapl.internal.proxy.server.resource;

import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.WorkSlot;

/**
 * Validates a slot and turns it into a work request for the device. The client can change a slot at any time, so each
 * field is read only once, which rules out a double-fetch (TOCTOU) attack.
 */
final class WorkSlotDecoder {
    private final ClientProtectionDomain pd;
    private final ResourceTable table;
    private final DeviceAttributes limits;
    private final int maxSegments;

    /** The client's limit on transfers does not apply to a receive, which may be longer than any message. */
    private final long maxReceiveSize;

    WorkSlotDecoder(ClientContext context, ClientProtectionDomain pd, int maxSegments) {
        this.pd = pd;
        this.maxSegments = maxSegments;
        table = context.table();
        limits = context.limits();
        maxReceiveSize = context.device().attributes().maxTransferSize();
    }

    void readReceive(long slot, WorkRequest receive, long cookie) {
        receive.begin(Operation.RECEIVE, cookie, CompletionFlags.DEFAULT);
        readSegments(slot, receive, true);
    }

    void readRequest(long slot, WorkRequest request, ClientWorkQueue.Qp qp) {
        ServiceType type = qp.type();
        if (!WorkSlot.getRequest(slot, request, 0) || !isSupported(request.operation(), type)) {
            throw RequestChecks.invalidPost("an operation that its queue pair does not support");
        }
        Operation operation = request.operation();
        if (operation == Operation.BIND || operation == Operation.UNBIND) {
            readBindOrUnbind(slot, request, qp);
            return;
        }
        readSegments(slot, request, WorkRequest.fetches(operation));
        if (WorkRequest.isAtomic(operation)
                && (request.segmentCount() != 1
                        || request.length() != Long.BYTES
                        || request.remoteAddress() % Long.BYTES != 0)) {
            throw RequestChecks.invalidPost("an atomic operation on something other than an aligned word");
        }
        if (type == ServiceType.DATAGRAM) {
            if (request.length() > limits.mtu()
                    || !(table.find(WorkSlot.targetId(slot)) instanceof ClientAddressHandle handle)
                    || handle.pd != pd) {
                throw RequestChecks.invalidPost(
                        "a datagram that is too long, or has no address handle in its protection domain");
            }
            handle.attachTo(request);
        }
    }

    private boolean isSupported(Operation operation, ServiceType type) {
        Set<Capability> offered = limits.capabilities();
        return operation == Operation.SEND
                || (type == ServiceType.RELIABLE
                        && switch (operation) {
                            case SEND, RDMA_WRITE -> true;
                            case RDMA_READ -> offered.contains(Capability.RDMA_READ);
                            case RDMA_WRITE_WITH_IMMEDIATE -> offered.contains(Capability.IMMEDIATE_DATA);
                            case FETCH_AND_ADD, COMPARE_AND_SWAP -> offered.contains(Capability.ATOMICS);
                            case SEND_WITH_INVALIDATE, BIND, UNBIND -> offered.contains(Capability.MEMORY_WINDOWS);
                            case RECEIVE, RECEIVE_IMMEDIATE, RECEIVE_INVALIDATE -> false;
                        });
    }

    /** A region may have been closed since the post, so an unknown region fails only its operation, not the session. */
    private void readSegments(long slot, WorkRequest request, boolean written) {
        int count = WorkSlot.segmentCount(slot);
        if (count < 0 || count > maxSegments) {
            throw RequestChecks.invalidPost(
                    "an operation with " + count + " segments, but the limit is " + maxSegments);
        }
        long maxLength = request.operation() == Operation.RECEIVE ? maxReceiveSize : limits.maxTransferSize();
        for (int i = 0; i < count; i++) {
            long offset = WorkSlot.segmentOffset(slot, i);
            long size = WorkSlot.segmentSize(slot, i);
            if (size < 1 || size > maxLength - request.length()) {
                throw RequestChecks.invalidPost("a segment of " + size + " bytes");
            }
            ClientResource named = table.find(WorkSlot.segmentRegion(slot, i));
            if (named == null) {
                Registration closed = pd.closedRegion();
                request.addSegment(closed, closed.address(), size);
            } else if (named instanceof ClientRegion region
                    && region.pd == pd
                    && region.covers(offset, size)
                    && (region.locallyWritable || !written)) {
                request.addSegment(region.registration, region.registration.address() + offset, size);
            } else {
                throw RequestChecks.invalidPost("a segment outside the memory that it may use");
            }
        }
    }

    private void readBindOrUnbind(long slot, WorkRequest request, ClientWorkQueue.Qp qp) {
        int id = WorkSlot.targetId(slot);
        if (id == 0 && request.operation() == Operation.UNBIND) {
            request.binding().set(null);
            return;
        }
        if (!(table.find(id) instanceof ClientWindow window) || window.pd != pd) {
            throw RequestChecks.invalidPost("a bind or an unbind with no window in its protection domain");
        }
        if (request.operation() == Operation.UNBIND) {
            // The client cannot know of an invalidation that is still in the CQ, and a second one would be an error.
            qp.receiveCq().progress();
            request.binding().set(window.isBound() ? window.deviceWindow : null);
            window.recordPost(request, qp.id(), null);
            return;
        }
        long length = WorkSlot.boundLength(slot);
        if (!(table.find(WorkSlot.boundRegion(slot)) instanceof ClientRegion region)
                || region.pd != pd
                || !region.locallyWritable
                || !region.covers(request.remoteAddress() - region.registration.address(), length)) {
            throw RequestChecks.invalidPost("a bind outside the memory that it may use");
        }
        request.binding().set(window.deviceWindow, region.registration, length, WorkSlot.boundPrivileges(slot));
        window.recordPost(request, qp.id(), region);
    }
}
