package org.jdapl.internal.proxy.server.resource;

import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.WorkSlot;

/** Turns a slot into work that a device can be given. It reads each field once, since the client may be changing it. */
final class WorkSlotDecoder {
    private final ClientProtectionDomain zone;
    private final ResourceTable ledger;
    private final DeviceAttributes limits;
    private final int maxSegments;

    WorkSlotDecoder(ClientProtectionDomain zone, int maxSegments) {
        this.zone = zone;
        this.maxSegments = maxSegments;
        ledger = zone.adapter.ledger;
        limits = zone.adapter.limits;
    }

    void readReceive(long slot, WorkRequest receive, long cookie) {
        receive.begin(Operation.RECEIVE, cookie, CompletionFlags.DEFAULT);
        readSegments(slot, receive, true);
    }

    void readRequest(long slot, WorkRequest request, ClientQueuePair pair) {
        if (!WorkSlot.getRequest(slot, request, 0) || !isOffered(request.operation(), pair.type)) {
            throw RequestChecks.forbidden("an operation that its pair does not have");
        }
        Operation operation = request.operation();
        if (operation == Operation.BIND || operation == Operation.UNBIND) {
            readWindowChange(slot, request, pair);
            return;
        }
        readSegments(slot, request, WorkRequest.fetches(operation));
        if (WorkRequest.isAtomic(operation)
                && (request.segmentCount() != 1
                        || request.length() != Long.BYTES
                        || request.remoteAddress() % Long.BYTES != 0)) {
            throw RequestChecks.forbidden("an atomic operation on something other than an aligned word");
        }
        if (pair.type == ServiceType.DATAGRAM) {
            if (request.length() > limits.mtu()
                    || !(ledger.find(WorkSlot.subject(slot)) instanceof ClientAddressHandle route)
                    || route.zone != zone) {
                throw RequestChecks.forbidden("a datagram that is too long, or has no route of its zone");
            }
            route.lead(request);
        }
    }

    private boolean isOffered(Operation operation, ServiceType type) {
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

    /** A region may have been closed since the post was made, so an unknown one fails only that operation. */
    private void readSegments(long slot, WorkRequest request, boolean written) {
        int count = WorkSlot.segmentCount(slot);
        if (count < 0 || count > maxSegments) {
            throw RequestChecks.forbidden(count + " segments");
        }
        long most = request.operation() == Operation.RECEIVE
                ? zone.adapter.ports.device().attributes().maxTransferSize()
                : limits.maxTransferSize();
        for (int i = 0; i < count; i++) {
            long offset = WorkSlot.segmentOffset(slot, i);
            long size = WorkSlot.segmentSize(slot, i);
            if (size < 1 || size > most - request.length()) {
                throw RequestChecks.forbidden("a segment of " + size + " bytes");
            }
            ClientResource named = ledger.find(WorkSlot.segmentRegion(slot, i));
            if (named == null) {
                request.addSegment(zone.closedMemory, zone.closedMemory.address(), size);
            } else if (named instanceof ClientRegion region
                    && region.zone == zone
                    && region.covers(offset, size)
                    && (region.takesLocalWrites || !written)) {
                request.addSegment(region.registration, region.registration.address() + offset, size);
            } else {
                throw RequestChecks.forbidden("a segment outside the memory that it may use");
            }
        }
    }

    private void readWindowChange(long slot, WorkRequest request, ClientQueuePair pair) {
        int id = WorkSlot.subject(slot);
        if (id == 0 && request.operation() == Operation.UNBIND) {
            request.binding().set(null);
            return;
        }
        if (!(ledger.find(id) instanceof ClientWindow window) || window.zone != zone) {
            throw RequestChecks.forbidden("a bind or an unbind with no window of its zone");
        }
        if (request.operation() == Operation.UNBIND) {
            request.binding().set(window.window);
            window.change(request, pair, null);
            return;
        }
        long length = WorkSlot.boundLength(slot);
        if (!(ledger.find(WorkSlot.boundRegion(slot)) instanceof ClientRegion region)
                || region.zone != zone
                || !region.takesLocalWrites
                || !region.covers(request.remoteAddress() - region.registration.address(), length)) {
            throw RequestChecks.forbidden("a bind outside the memory that it may use");
        }
        request.binding().set(window.window, region.registration, length, WorkSlot.boundPrivileges(slot));
        window.change(request, pair, region);
    }
}
