package org.jdapl.internal.common.core;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.internal.common.device.Domain;

/** A protection zone, which makes regions and endpoints. */
final class Zone extends Resource implements ProtectionZone {
    final Adapter adapter;
    final Domain domain;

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
        return createRegion(privileges, granted -> Backing.allocate(domain, length, granted));
    }

    @Override
    public LocalMemoryRegion map(Path file, Privilege... privileges) {
        return createRegion(privileges, granted -> Backing.map(domain, file, 0, OptionalLong.empty(), granted));
    }

    @Override
    public LocalMemoryRegion map(Path file, long offset, long length, Privilege... privileges) {
        return createRegion(privileges, granted -> Backing.map(domain, file, offset, OptionalLong.of(length), granted));
    }

    @Override
    public LocalMemoryRegion register(ByteBuffer buffer, Privilege... privileges) {
        return createRegion(privileges, granted -> Backing.register(domain, buffer, granted));
    }

    @Override
    public Endpoint createEndpoint(EndpointOptions options) {
        synchronized (control) {
            requireOpen();
            AdapterAttributes limits = adapter.attributes;
            Checks.range("requestDepth", options.requestDepth(), 1, limits.maxQueueDepth());
            Checks.range("receiveDepth", options.receiveDepth(), 1, limits.maxQueueDepth());
            Checks.range("maxSegments", options.maxSegments(), 1, limits.maxSegments());
            Checks.range("rdmaReadsIn", options.rdmaReadsIn(), 0, limits.maxRdmaReads());
            Checks.range("rdmaReadsOut", options.rdmaReadsOut(), 0, limits.maxRdmaReads());
            Dispatcher requests = sibling(options.requestDispatcher(), Dispatcher.class);
            Dispatcher receives = sibling(options.receiveDispatcher(), Dispatcher.class);
            Dispatcher connection = sibling(options.connectionDispatcher(), Dispatcher.class);
            ReliableEndpoint endpoint = new ReliableEndpoint(this, options, requests, receives, connection);
            endpoint.dependOn(this, requests, receives, connection);
            return endpoint;
        }
    }

    @Override
    void release() {
        domain.close();
    }

    private Region createRegion(Privilege[] privileges, Function<Set<Privilege>, Backing> memory) {
        Set<Privilege> granted = EnumSet.noneOf(Privilege.class);
        Collections.addAll(granted, privileges);
        synchronized (control) {
            requireOpen();
            Region region = new Region(this, memory.apply(granted), granted);
            region.dependOn(this);
            return region;
        }
    }
}
