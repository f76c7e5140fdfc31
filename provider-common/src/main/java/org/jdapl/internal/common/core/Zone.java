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
import org.jdapl.internal.common.device.Domain;
import org.jdapl.internal.common.handshake.QueuePairAddress;

/** A protection zone, which makes the objects that belong to it. */
final class Zone extends Resource implements ProtectionZone {
    final Adapter adapter;
    final Domain domain;
    final Windows windows = new Windows();

    /** Closed handles whose routes still serve sends. */
    final Set<PeerHandle> lingeringHandles = new HashSet<>();

    Zone(Adapter adapter) {
        super(Kind.PROTECTION_ZONE, adapter.control);
        this.adapter = adapter;
        domain = adapter.device.createDomain();
    }

    @Override
    public InterfaceAdapter adapter() {
        return adapter;
    }

    @Override
    public LocalMemoryRegion allocate(long length, Privilege... privileges) {
        return createRegion(privileges, granted -> Backing.allocate(this, length, granted));
    }

    @Override
    public LocalMemoryRegion map(Path file, Privilege... privileges) {
        return createRegion(privileges, granted -> Backing.map(this, file, 0, OptionalLong.empty(), granted));
    }

    @Override
    public LocalMemoryRegion map(Path file, long offset, long length, Privilege... privileges) {
        return createRegion(privileges, granted -> Backing.map(this, file, offset, OptionalLong.of(length), granted));
    }

    @Override
    public LocalMemoryRegion register(ByteBuffer buffer, Privilege... privileges) {
        return createRegion(privileges, granted -> Backing.register(this, buffer, granted));
    }

    @Override
    public RegistrationCache createRegistrationCache(CacheOptions options) {
        synchronized (control) {
            requireOpen();
            RegionCache cache = new RegionCache(this, options);
            cache.dependOn(this);
            return cache;
        }
    }

    @Override
    public Endpoint createEndpoint(EndpointOptions options) {
        synchronized (control) {
            requireOpen();
            return new LocalEndpoint(EndpointPlan.of(this, options));
        }
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxSegments) {
        return create(Capability.SHARED_RECEIVE_QUEUES, () -> new SharedReceives(this, depth, maxSegments));
    }

    @Override
    public MemoryWindow createMemoryWindow() {
        return create(Capability.MEMORY_WINDOWS, () -> new LocalWindow(this));
    }

    @Override
    public AddressHandle createAddressHandle(IaAddress endpoint) {
        PeerHandle handle = create(Capability.DATAGRAMS, () -> {
            if (!endpoint.isFabric()) {
                throw new DatException(
                        ReturnType.INVALID_ADDRESS,
                        "an address handle needs the localAddress of a datagram endpoint, not the IP address "
                                + endpoint + "; to learn that from a listener, connect to it");
            }
            return new PeerHandle(this, QueuePairAddress.of(endpoint));
        });
        handle.awaitRoute();
        return handle;
    }

    /** Describes the use of an object of another zone here. */
    DatException foreign(Resource object, Zone owner) {
        return new DatException(
                ReturnType.PROTECTION_VIOLATION, object + " belongs to " + owner + ", and cannot be used in " + this);
    }

    @Override
    void release() {
        List.copyOf(lingeringHandles).forEach(PeerHandle::freeRoute);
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

    private Region createRegion(Privilege[] privileges, Function<Set<Privilege>, Backing> memory) {
        Set<Privilege> granted = EnumSet.noneOf(Privilege.class);
        Collections.addAll(granted, privileges);
        synchronized (control) {
            requireOpen();
            try {
                Region region = new Region(this, memory.apply(granted), granted, null);
                region.dependOn(this);
                return region;
            } catch (DatException e) {
                adapter.log.failure(() -> this + ": " + e.getMessage());
                throw e;
            }
        }
    }
}
