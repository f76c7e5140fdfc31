package org.jdapl.internal.common.core;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdapl.dat.AddressHandle;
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
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.endpoint.DatEp;
import org.jdapl.internal.common.core.endpoint.EndpointConfig;
import org.jdapl.internal.common.core.memory.DatLmr;
import org.jdapl.internal.common.core.memory.LruRegistrationCache;
import org.jdapl.internal.common.core.memory.RegionMemory;
import org.jdapl.internal.common.core.queue.DatRmr;
import org.jdapl.internal.common.core.queue.DatSrq;
import org.jdapl.internal.common.core.queue.UdAddressHandle;
import org.jdapl.internal.common.core.queue.WindowRegistry;
import org.jdapl.internal.common.device.ProtectionDomain;

/** A protection zone, which makes the objects that belong to it. */
public final class DatPz extends Resource implements ProtectionZone {
    public final DatIa adapter;
    public final ProtectionDomain domain;
    public final WindowRegistry windows = new WindowRegistry();

    /** Closed handles whose routes still serve sends. */
    public final Set<UdAddressHandle> lingeringHandles = new HashSet<>();

    DatPz(DatIa adapter) {
        super(Kind.PROTECTION_ZONE, adapter.control);
        this.adapter = adapter;
        domain = adapter.device.createProtectionDomain();
    }

    @Override
    public InterfaceAdapter adapter() {
        return adapter;
    }

    @Override
    public LocalMemoryRegion allocate(long length, Privilege... privileges) {
        return createRegion(privileges, granted -> RegionMemory.allocate(this, length, granted));
    }

    @Override
    public LocalMemoryRegion map(Path file, Privilege... privileges) {
        return createRegion(privileges, granted -> RegionMemory.map(this, file, 0, OptionalLong.empty(), granted));
    }

    @Override
    public LocalMemoryRegion map(Path file, long offset, long length, Privilege... privileges) {
        return createRegion(
                privileges, granted -> RegionMemory.map(this, file, offset, OptionalLong.of(length), granted));
    }

    @Override
    public LocalMemoryRegion register(ByteBuffer buffer, Privilege... privileges) {
        return createRegion(privileges, granted -> RegionMemory.register(this, buffer, granted));
    }

    @Override
    public RegistrationCache createRegistrationCache(CacheOptions options) {
        synchronized (control) {
            requireOpen();
            LruRegistrationCache cache = new LruRegistrationCache(this, options);
            cache.dependOn(this);
            return cache;
        }
    }

    @Override
    public Endpoint createEndpoint(EndpointOptions options) {
        synchronized (control) {
            requireOpen();
            return new DatEp(EndpointConfig.of(this, options));
        }
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxSegments) {
        return create(Capability.SHARED_RECEIVE_QUEUES, () -> new DatSrq(this, depth, maxSegments));
    }

    @Override
    public MemoryWindow createMemoryWindow() {
        return create(Capability.MEMORY_WINDOWS, () -> new DatRmr(this));
    }

    @Override
    public AddressHandle createAddressHandle(IaAddress endpoint) {
        UdAddressHandle handle = create(Capability.DATAGRAMS, () -> {
            if (!endpoint.isFabric()) {
                throw new DatException(
                        ReturnType.INVALID_ADDRESS,
                        "an address handle needs the localAddress of a datagram endpoint, not the IP address "
                                + endpoint + "; to learn that from a listener, connect to it");
            }
            return new UdAddressHandle(this, QueuePairAddress.of(endpoint));
        });
        handle.awaitResolved();
        return handle;
    }

    /** Describes the use of an object of another zone here. */
    public DatException foreign(Resource object, DatPz owner) {
        return new DatException(
                ReturnType.PROTECTION_VIOLATION, object + " belongs to " + owner + ", and cannot be used in " + this);
    }

    @Override
    public void release() {
        List.copyOf(lingeringHandles).forEach(UdAddressHandle::closeDeviceHandle);
        domain.close();
    }

    private <T extends Resource> T create(Capability needed, Supplier<T> constructor) {
        synchronized (control) {
            requireOpen();
            adapter.require(needed);
            T child = constructor.get();
            child.dependOn(this);
            return child;
        }
    }

    private DatLmr createRegion(Privilege[] privileges, Function<Set<Privilege>, RegionMemory> memory) {
        Set<Privilege> granted = EnumSet.noneOf(Privilege.class);
        Collections.addAll(granted, privileges);
        synchronized (control) {
            requireOpen();
            try {
                DatLmr region = new DatLmr(this, memory.apply(granted), granted, null);
                region.dependOn(this);
                return region;
            } catch (DatException e) {
                adapter.log.failure(() -> this + ": " + e.getMessage());
                throw e;
            }
        }
    }
}
