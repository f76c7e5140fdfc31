package org.jdapl.internal.proxy.server;

import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.proxy.wire.Slot;

/** Turns a slot into work that a device can be given. It reads each field once, since the client may be changing it. */
final class PostReader {
    private final ServedZone zone;
    private final Ledger ledger;
    private final DeviceAttributes limits;
    private final int maxSegments;

    PostReader(ServedZone zone, int maxSegments) {
        this.zone = zone;
        this.maxSegments = maxSegments;
        ledger = zone.adapter.ledger;
        limits = zone.adapter.limits;
    }

    void readReceive(long slot, WorkRequest receive, long cookie) {
        receive.begin(Operation.RECEIVE, cookie, CompletionFlags.DEFAULT);
        readSegments(slot, receive, true);
    }

    void readRequest(long slot, WorkRequest request, ServedPair pair) {
        if (!Slot.getRequest(slot, request, 0) || !isOffered(request.operation(), pair.type)) {
            throw Refusals.forbidden("an operation that its pair does not have");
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
            throw Refusals.forbidden("an atomic operation on something other than an aligned word");
        }
        if (pair.type == ServiceType.DATAGRAM) {
            if (request.length() > limits.mtu()
                    || !(ledger.find(Slot.subject(slot)) instanceof ServedRoute route)
                    || route.zone != zone) {
                throw Refusals.forbidden("a datagram that is too long, or has no route of its zone");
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
        int count = Slot.segmentCount(slot);
        if (count < 0 || count > maxSegments) {
            throw Refusals.forbidden(count + " segments");
        }
        long most = request.operation() == Operation.RECEIVE
                ? zone.adapter.ports.device().attributes().maxTransferSize()
                : limits.maxTransferSize();
        for (int i = 0; i < count; i++) {
            long offset = Slot.segmentOffset(slot, i);
            long size = Slot.segmentSize(slot, i);
            if (size < 1 || size > most - request.length()) {
                throw Refusals.forbidden("a segment of " + size + " bytes");
            }
            Served named = ledger.find(Slot.segmentRegion(slot, i));
            if (named == null) {
                request.addSegment(zone.closedMemory, zone.closedMemory.address(), size);
            } else if (named instanceof ServedRegion region
                    && region.zone == zone
                    && region.covers(offset, size)
                    && (region.takesLocalWrites || !written)) {
                request.addSegment(region.registration, region.registration.address() + offset, size);
            } else {
                throw Refusals.forbidden("a segment outside the memory that it may use");
            }
        }
    }

    private void readWindowChange(long slot, WorkRequest request, ServedPair pair) {
        int id = Slot.subject(slot);
        if (id == 0 && request.operation() == Operation.UNBIND) {
            request.binding().set(null);
            return;
        }
        if (!(ledger.find(id) instanceof ServedWindow window) || window.zone != zone) {
            throw Refusals.forbidden("a bind or an unbind with no window of its zone");
        }
        if (request.operation() == Operation.UNBIND) {
            request.binding().set(window.window);
            window.change(request, pair, null);
            return;
        }
        long length = Slot.boundLength(slot);
        if (!(ledger.find(Slot.boundRegion(slot)) instanceof ServedRegion region)
                || region.zone != zone
                || !region.takesLocalWrites
                || !region.covers(request.remoteAddress() - region.registration.address(), length)) {
            throw Refusals.forbidden("a bind outside the memory that it may use");
        }
        request.binding().set(window.window, region.registration, length, Slot.boundPrivileges(slot));
        window.change(request, pair, region);
    }
}
