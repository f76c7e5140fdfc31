package org.jdapl.internal.common.core.queue;

import java.util.Objects;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.DatException;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.memory.ChunkedRegistration;
import org.jdapl.internal.common.core.memory.DatLmr;
import org.jdapl.internal.common.core.memory.ZoneContext;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of the posts to one endpoint or SRQ, and writes them into work requests. */
public final class WorkRequestBuilder {
    /** The longest window that mlx5 supports. No device attribute reports this limit. */
    private static final long MAX_WINDOW = 1L << 31;

    private final RdmaSplitter splitter;
    private final DatObject owner;
    private final AdapterContext adapter;
    private final ZoneContext zone;
    private final Resource zoneResource;
    private final int maxSegments;
    private final long maxTransferSize;
    private final long maxReceiveSize;
    private final boolean datagrams;
    private final boolean unsignalledAllowed;
    private final boolean needsPinnedReceives;
    private final boolean hasImmediateData;
    private final boolean readsNeedRemoteWrite;

    /** Creates the builder for both queues of an endpoint, from the configuration of its request queue. */
    public WorkRequestBuilder(Endpoint owner, QueueConfig requests) {
        this(
                owner,
                requests.zone(),
                requests.maxSegments(),
                requests.splitter(),
                requests.isDatagram(),
                requests.options().unsignalled());
    }

    WorkRequestBuilder(SharedReceiveQueue owner, ZoneContext zone, int maxSegments, int deviceSegments) {
        this(owner, zone, maxSegments, new RdmaSplitter(deviceSegments, deviceSegments, 1), false, false);
    }

    private WorkRequestBuilder(
            DatObject owner,
            ZoneContext zone,
            int maxSegments,
            RdmaSplitter splitter,
            boolean datagrams,
            boolean unsignalledAllowed) {
        this.splitter = splitter;
        this.owner = owner;
        this.zone = zone;
        this.maxSegments = maxSegments;
        this.datagrams = datagrams;
        this.unsignalledAllowed = unsignalledAllowed;
        needsPinnedReceives = datagrams || owner instanceof SharedReceiveQueue;
        adapter = zone.adapter();
        zoneResource = zone.resource();
        AdapterAttributes limits = adapter.attributes();
        hasImmediateData = limits.supports(Capability.IMMEDIATE_DATA);
        readsNeedRemoteWrite = !limits.supports(Capability.READ_WITHOUT_REMOTE_WRITE);
        maxTransferSize = datagrams ? limits.mtu() : limits.maxTransferSize();
        maxReceiveSize = maxTransferSize + (datagrams ? Endpoint.DATAGRAM_HEADER_BYTES : 0);
    }

    RdmaSplitter splitter() {
        return splitter;
    }

    WorkRequest newRequest() {
        return new WorkRequest(maxSegments);
    }

    /** Starts any operation but a datagram's send. */
    void begin(WorkRequest request, Operation operation, long cookie, CompletionFlags flags) {
        requireValid(operation);
        requireValid(operation, flags);
        request.begin(operation, cookie, flags);
    }

    void beginDatagram(WorkRequest request, long cookie, CompletionFlags flags) {
        requireValid(Operation.SEND, flags);
        request.begin(Operation.SEND, cookie, flags);
    }

    UdAddressHandle checked(AddressHandle peer) {
        if (!datagrams) {
            throw new DatException(
                    ReturnType.INVALID_HANDLE,
                    owner + " is reliable; only a datagram endpoint sends to an address handle");
        }
        UdAddressHandle handle = zoneResource.sibling(peer, UdAddressHandle.class);
        requireOurs(handle, handle.zoneContext());
        return handle;
    }

    DatRmr checked(MemoryWindow window) {
        DatRmr ours = zoneResource.sibling(window, DatRmr.class);
        requireOurs(ours, ours.zoneContext());
        return ours;
    }

    DatLmr checkedForWindow(LocalMemoryRegion memory, long offset, long length) {
        DatLmr region = zoneResource.sibling(memory, DatLmr.class);
        requireOurs(region, region.zoneContext());
        region.requireRegistered(offset, length);
        if (length == 0) {
            throw Checks.invalid("a window cannot be bound to 0 bytes; post an unbind instead");
        }
        Checks.range("the length of a window", length, 1, MAX_WINDOW);
        region.requirePinned("a window");
        region.requireHostMemory("a window");
        if (!region.allowsLastingRemoteAccess()) {
            throw new DatException(
                    ReturnType.PRIVILEGES_VIOLATION,
                    "a window on " + region + " would give the peer access after the region is released"
                            + " to its cache; acquire the region with remote privileges instead,"
                            + " or set keepsRemoteAccess in the CacheOptions");
        }
        if (!region.isInOneChunk(offset, length)) {
            throw Checks.invalid("a window cannot cross a boundary between the chunks of " + region
                    + ", which are registered separately; use RemoteRegion.bytesInChunk to find the boundaries");
        }
        Registration.ProxyRegistration proxyRegistration = region.registration().proxyRegistration();
        if (proxyRegistration != null && proxyRegistration.usesBounceBuffer()) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    region + " cannot have a window: through a proxy,"
                            + " peers can access only memory from ProtectionZone.allocate");
        }
        // Linux pins such memory for writing, whatever the window allows.
        if (!region.takesLocalWrites()) {
            throw new DatException(
                    ReturnType.PRIVILEGES_VIOLATION, region + " needs the privilege LOCAL_WRITE to have a window");
        }
        return region;
    }

    DatException notReliable() {
        return new DatException(
                ReturnType.INVALID_HANDLE,
                owner + " is a datagram endpoint, so the only request that it supports is postSendTo");
    }

    /**
     * Starts an operation on one range of memory. The checks come first, because their volatile reads would make the
     * JIT reload the request's fields.
     */
    void begin(
            WorkRequest request,
            Operation operation,
            long cookie,
            CompletionFlags flags,
            LocalMemoryRegion memory,
            long offset,
            long length) {
        requireValid(operation);
        requireValid(operation, flags);
        DatLmr region = checked(memory, offset, length, operation);
        long taken = fittedLength(operation, 0, length);
        request.begin(operation, cookie, flags);
        add(request, region, offset, taken);
    }

    void addLocal(WorkRequest request, LocalMemoryRegion memory, long offset, long length) {
        DatLmr region = checked(memory, offset, length, request.operation());
        add(request, region, offset, fittedLength(request.operation(), request.length(), length));
    }

    void addLocal(WorkRequest request, SegmentList segments) {
        int count = segments.size();
        if (count > maxSegments) {
            throw Checks.invalid("the operation has " + count + " segments, but " + owner + " allows at most "
                    + maxSegments + "; raise its maxSegments");
        }
        for (int i = 0; i < count; i++) {
            addLocal(request, segments.region(i), segments.offset(i), segments.length(i));
        }
        splitter.requireSegmentsFit(request);
    }

    /**
     * Sets the remote memory, after the local memory, which gives the length. A plain send or receive has none, and a
     * datagram's send skips this step.
     */
    void setRemote(WorkRequest request, @Nullable RemoteRegion remote, long offset, int immediateData) {
        Operation operation = request.operation();
        if (operation == Operation.SEND || operation == Operation.RECEIVE) {
            requireRoomForHeader(request);
            return;
        }
        Objects.requireNonNull(remote, "remote region");
        if (operation == Operation.SEND_WITH_INVALIDATE) {
            adapter.require(Capability.MEMORY_WINDOWS);
            request.setRemote(0, remote.key(), 0);
            return;
        }
        if (!hasImmediateData && operation == Operation.RDMA_WRITE_WITH_IMMEDIATE) {
            adapter.require(Capability.IMMEDIATE_DATA);
        }
        if (offset < 0 || offset > remote.length() - request.length()) {
            throw new DatException(
                    ReturnType.LENGTH_ERROR,
                    request.length() + " bytes at offset " + offset + " lie outside the " + remote);
        }
        request.setRemote(remote.address() + offset, remote.keyAt(offset), immediateData);
        splitter.markIfNeeded(request, remote, offset);
    }

    private void requireRoomForHeader(WorkRequest receive) {
        if (datagrams && receive.length() < Endpoint.DATAGRAM_HEADER_BYTES) {
            throw new DatException(
                    ReturnType.LENGTH_ERROR,
                    "a receive of " + receive.length() + " bytes has no room for the " + Endpoint.DATAGRAM_HEADER_BYTES
                            + " bytes of header that precede every datagram; add them to the length of the receive");
        }
        if (datagrams) {
            requireHeaderInHostMemory(receive);
        }
    }

    /** The CPU reads the sender's address from the header. */
    private static void requireHeaderInHostMemory(WorkRequest receive) {
        long covered = 0;
        for (int i = 0; covered < Endpoint.DATAGRAM_HEADER_BYTES; i++) {
            if (receive.segment(i).registration().isDeviceMemory()) {
                throw new DatException(
                        ReturnType.MODEL_NOT_SUPPORTED,
                        "the " + Endpoint.DATAGRAM_HEADER_BYTES
                                + " bytes of header that precede a datagram cannot be received into"
                                + " device memory; start the receive with a segment of host memory");
            }
            covered += receive.segment(i).size();
        }
    }

    void setAtomic(
            WorkRequest request,
            LocalMemoryRegion result,
            long resultOffset,
            RemoteRegion target,
            long targetOffset,
            long operand,
            long replacement) {
        adapter.require(Capability.ATOMICS);
        DatLmr region = checked(result, resultOffset, Long.BYTES, request.operation());
        region.requirePinned("the result of an atomic operation");
        if (!region.isInOneChunk(resultOffset, Long.BYTES)) {
            throw Checks.invalid("the result of an atomic operation cannot cross a boundary between the chunks of "
                    + region + "; align it to 8 bytes");
        }
        add(request, region, resultOffset, Long.BYTES);
        setRemote(request, target, targetOffset, 0);
        request.setRemote(request.remoteAddress(), target.atomicKey().orElse(request.remoteKey()), 0);
        if (request.remoteAddress() % Long.BYTES != 0) {
            throw Checks.invalid("an atomic operation needs a word that is aligned to 8 bytes, and offset "
                    + targetOffset + " of the " + target + " is not");
        }
        request.setOperands(operand, replacement);
    }

    private void add(WorkRequest request, DatLmr region, long offset, long length) {
        if (region.isPlain()) {
            request.addSegment(region.registration(), region.address() + offset, length);
        } else {
            addChunkedOrOnDemand(request, region, offset, length);
        }
    }

    private void addChunkedOrOnDemand(WorkRequest request, DatLmr region, long offset, long length) {
        if (request.operation() == Operation.RECEIVE && needsPinnedReceives) {
            region.requirePinned("a receive on a datagram endpoint or a shared receive queue");
        }
        if (region.registration() instanceof ChunkedRegistration chunks) {
            chunks.addTo(request, region.address() + offset, length);
            splitter.requireSegmentsFit(request);
        } else {
            request.addSegment(region.registration(), region.address() + offset, length);
        }
    }

    private DatLmr checked(LocalMemoryRegion memory, long offset, long length, Operation operation) {
        if (!(memory instanceof DatLmr region) || region.zoneContext() != zone) {
            throw foreign(memory);
        }
        region.requireOpen();
        region.requireRegistered(offset, length);
        if ((operation == Operation.RECEIVE || WorkRequest.fetches(operation)) && !region.takesLocalWrites()) {
            throw new DatException(
                    ReturnType.PRIVILEGES_VIOLATION,
                    region + " needs the privilege LOCAL_WRITE to be the target of " + operation);
        }
        if (operation == Operation.RDMA_READ && readsNeedRemoteWrite && region.length() > 0) {
            requireRemoteWrite(region);
        }
        return region;
    }

    /** The library does not add that privilege itself, since a peer must not reach a region that has none. */
    private static void requireRemoteWrite(DatLmr region) {
        if (!region.privileges().contains(Privilege.REMOTE_WRITE)) {
            throw new DatException(
                    ReturnType.PRIVILEGES_VIOLATION,
                    region + " needs the privilege REMOTE_WRITE to be the target of RDMA_READ"
                            + " on iWARP, where the peer returns the data with a remote write;"
                            + " this adapter lacks the capability READ_WITHOUT_REMOTE_WRITE");
        }
    }

    /** Returns how much of a segment an operation can use, given the bytes that it has before that segment. */
    private long fittedLength(Operation operation, long before, long length) {
        if (operation == Operation.RECEIVE) {
            // No message can reach the rest of a longer receive.
            return Math.min(length, maxReceiveSize - before);
        }
        if (length > maxTransferSize - before) {
            throw tooLong(before + length);
        }
        return length;
    }

    private void requireValid(Operation operation) {
        if (operation != Operation.RECEIVE && datagrams) {
            throw notReliable();
        }
    }

    private void requireValid(Operation operation, CompletionFlags flags) {
        if (flags != CompletionFlags.DEFAULT && (flags != CompletionFlags.SUPPRESS || operation == Operation.RECEIVE)) {
            requireRareFlagsValid(operation, flags);
        }
    }

    private void requireRareFlagsValid(Operation operation, CompletionFlags flags) {
        boolean message = operation == Operation.SEND
                || operation == Operation.SEND_WITH_INVALIDATE
                || operation == Operation.RDMA_WRITE_WITH_IMMEDIATE;
        if ((flags.isSolicited() && !message)
                || (operation == Operation.RECEIVE && flags != CompletionFlags.UNSIGNALLED)) {
            throw Checks.invalid(operation + " cannot have the flags " + flags);
        }
        if (flags.isUnsignalled() && !unsignalledAllowed) {
            throw Checks.invalid("the flag UNSIGNALLED needs the option unsignalled, which " + owner + " lacks");
        }
    }

    private void requireOurs(Resource object, ZoneContext objectZone) {
        if (objectZone != zone) {
            throw zone.foreign(object, objectZone);
        }
    }

    private DatException foreign(LocalMemoryRegion memory) {
        DatLmr region = zoneResource.sibling(memory, DatLmr.class);
        return zone.foreign(region, region.zoneContext());
    }

    private DatException tooLong(long length) {
        return new DatException(
                ReturnType.LENGTH_ERROR,
                length + " bytes are more than the " + maxTransferSize
                        + (datagrams
                                ? " that fit a datagram on this device"
                                : " that this device can transfer in one operation"));
    }
}
