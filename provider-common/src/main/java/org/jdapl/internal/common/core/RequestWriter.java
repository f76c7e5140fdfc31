package org.jdapl.internal.common.core;

import java.util.Objects;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SegmentList;
import org.jdapl.internal.common.device.WorkRequest;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of one endpoint's posts, and writes them into a work request. */
final class RequestWriter {
    private final Zone zone;
    private final int maxSegments;
    private final long maxTransferSize;

    RequestWriter(Zone zone, int maxSegments) {
        this.zone = zone;
        this.maxSegments = maxSegments;
        maxTransferSize = zone.adapter.attributes.maxTransferSize();
    }

    WorkRequest newRequest() {
        return new WorkRequest(maxSegments);
    }

    void addLocal(WorkRequest request, LocalMemoryRegion memory, long offset, long length) {
        if (!(memory instanceof Region region) || region.zone != zone) {
            throw foreign(memory);
        }
        region.requireOpen();
        region.requireInside(offset, length);
        Operation operation = request.operation();
        if (!region.takesLocalWrites && (operation == Operation.RECEIVE || WorkRequest.fetches(operation))) {
            throw new DatException(
                    ReturnType.PRIVILEGES_VIOLATION,
                    region + " needs the privilege LOCAL_WRITE to be the target of " + operation);
        }
        long room = maxTransferSize - request.length();
        if (length > room && operation != Operation.RECEIVE) {
            throw tooLong(request.length() + length);
        }
        // No message can reach the rest of a longer receive.
        request.addSegment(region.registration, region.address + offset, Math.min(length, room));
    }

    void addLocal(WorkRequest request, SegmentList segments) {
        int count = segments.size();
        if (count > maxSegments) {
            throw Checks.invalid(count + " segments are more than this endpoint's " + maxSegments
                    + "; raise maxSegments in its options");
        }
        for (int i = 0; i < count; i++) {
            addLocal(request, segments.region(i), segments.offset(i), segments.length(i));
        }
    }

    /** Follows the local memory, whose length it needs. A send has no remote region. */
    void setRemote(WorkRequest request, @Nullable RemoteRegion remote, long offset, int immediateData) {
        Operation operation = request.operation();
        if (operation == Operation.SEND || operation == Operation.RECEIVE) {
            return;
        }
        Objects.requireNonNull(remote, "remote region");
        if (offset < 0 || offset > remote.length() - request.length()) {
            throw new DatException(
                    ReturnType.LENGTH_ERROR,
                    request.length() + " bytes at offset " + offset + " lie outside the " + remote);
        }
        request.setRemote(remote.address() + offset, remote.key(), immediateData);
    }

    void setAtomic(
            WorkRequest request,
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long operand,
            long replacement) {
        if (!zone.adapter.attributes.supports(Capability.ATOMICS)) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED, "the device of " + zone.adapter + " has no atomic operations");
        }
        addLocal(request, result, resultOffset, Long.BYTES);
        setRemote(request, target, targetOffset, 0);
        if (request.remoteAddress() % Long.BYTES != 0) {
            throw Checks.invalid("an atomic operation needs a word that is aligned to 8 bytes, and offset "
                    + targetOffset + " of the " + target + " is not");
        }
        request.setOperands(operand, replacement);
    }

    private DatException foreign(LocalMemoryRegion memory) {
        Region region = zone.sibling(memory, Region.class);
        return new DatException(
                ReturnType.PROTECTION_VIOLATION,
                region + " belongs to " + region.zone + ", but the endpoint to " + zone);
    }

    private DatException tooLong(long length) {
        return new DatException(
                ReturnType.LENGTH_ERROR,
                length + " bytes are more than the " + maxTransferSize + " that this device moves in one operation");
    }
}
