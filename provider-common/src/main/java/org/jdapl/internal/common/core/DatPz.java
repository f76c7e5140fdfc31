package org.jdapl.internal.common.core;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.BufferPool;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.endpoint.DatEp;
import org.jdapl.internal.common.core.endpoint.EndpointConfig;
import org.jdapl.internal.common.core.endpoint.EndpointFactory;
import org.jdapl.internal.common.core.memory.FixedBufferPool;
import org.jdapl.internal.common.core.memory.LmrFactory;
import org.jdapl.internal.common.core.memory.LruRegistrationCache;
import org.jdapl.internal.common.core.memory.RegistrationPolicy;
import org.jdapl.internal.common.core.memory.ZoneContext;
import org.jdapl.internal.common.core.queue.AddressHandleRegistry;
import org.jdapl.internal.common.core.queue.DatRmr;
import org.jdapl.internal.common.core.queue.DatSrq;
import org.jdapl.internal.common.core.queue.UdAddressHandle;
import org.jdapl.internal.common.core.queue.WindowRegistry;
import org.jdapl.internal.common.device.ProtectionDomain;

/** A protection zone (PZ), which owns a protection domain of the device and creates the objects that belong to it. */
public final class DatPz extends Resource implements ProtectionZone, EndpointFactory {
    private final AdapterContext adapter;
    private final ZoneContext context;
    private final WindowRegistry windows = new WindowRegistry();
    private final AddressHandleRegistry addressHandles;
    private final LmrFactory regions;

    DatPz(AdapterContext adapter, ProtectionDomain domain, RegistrationPolicy policy) {
        super(Kind.PROTECTION_ZONE, adapter.root());
        this.adapter = adapter;
        context = new ZoneContext(this, adapter, domain, policy, windows::revokeOn);
        addressHandles = new AddressHandleRegistry(context);
        regions = new LmrFactory(context);
        dependOn(adapter.root());
    }

    @Override
    public InterfaceAdapter adapter() {
        return adapter.interfaceAdapter();
    }

    @Override
    public LocalMemoryRegion allocate(long length, Privilege... privileges) {
        return regions.allocate(length, privileges);
    }

    @Override
    public LocalMemoryRegion map(Path file, Privilege... privileges) {
        return regions.map(file, 0, OptionalLong.empty(), true, privileges);
    }

    @Override
    public LocalMemoryRegion map(Path file, long offset, long length, Privilege... privileges) {
        return regions.map(file, offset, OptionalLong.of(length), true, privileges);
    }

    /** Maps a file as {@link #map(Path, Privilege...)} does, but fails where that would give a copy of the file. */
    public LocalMemoryRegion mapShared(Path file, Privilege... privileges) {
        return regions.map(file, 0, OptionalLong.empty(), false, privileges);
    }

    @Override
    public LocalMemoryRegion register(ByteBuffer buffer, Privilege... privileges) {
        return regions.register(buffer, privileges);
    }

    @Override
    public LocalMemoryRegion registerSegment(Object segment, Privilege... privileges) {
        return regions.registerSegment(segment, privileges);
    }

    @Override
    public LocalMemoryRegion registerDmaBuf(int descriptor, long offset, long length, Privilege... privileges) {
        return regions.registerDmaBuf(descriptor, offset, length, privileges);
    }

    @Override
    public LocalMemoryRegion registerPeerMemory(long address, long length, Privilege... privileges) {
        return regions.registerPeerMemory(address, length, privileges);
    }

    @Override
    public BufferPool createBufferPool(int bufferCount, int bufferSize, Privilege... privileges) {
        return FixedBufferPool.create(regions, bufferCount, bufferSize, privileges);
    }

    @Override
    public RegistrationCache createRegistrationCache(CacheOptions options) {
        synchronized (control) {
            requireOpen();
            LruRegistrationCache cache = new LruRegistrationCache(context, options);
            cache.dependOn(this);
            return cache;
        }
    }

    @Override
    public Endpoint createEndpoint(EndpointOptions options) {
        EndpointConfig config;
        synchronized (control) {
            requireOpen();
            config = configure(options);
        }
        return DatEp.create(config, List.of(), endpoint -> {});
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxSegments) {
        require(Capability.SHARED_RECEIVE_QUEUES);
        return DatSrq.create(context, depth, maxSegments);
    }

    @Override
    public MemoryWindow createMemoryWindow() {
        require(Capability.MEMORY_WINDOWS);
        return DatRmr.create(context, windows);
    }

    @Override
    public AddressHandle createAddressHandle(IaAddress endpoint) {
        UdAddressHandle handle;
        synchronized (control) {
            require(Capability.DATAGRAMS);
            if (!endpoint.isFabric()) {
                throw new DatException(
                        ReturnType.INVALID_ADDRESS,
                        "an address handle needs the localAddress of a datagram endpoint, not the IP address "
                                + endpoint + "; to get an address handle for a listener, connect to the listener");
            }
            handle = addressHandles.create(QueuePairAddress.of(endpoint));
        }
        handle.awaitResolved();
        return handle;
    }

    @Override
    public EndpointConfig configure(EndpointOptions options) {
        return EndpointConfig.of(context, windows, addressHandles, options);
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        freeLater(() -> {
            synchronized (control) {
                addressHandles.close();
            }
            context.domain().close();
        });
    }

    private void require(Capability needed) {
        requireOpen();
        adapter.require(needed);
    }
}
