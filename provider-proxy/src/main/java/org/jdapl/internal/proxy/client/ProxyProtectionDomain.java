package org.jdapl.internal.proxy.client;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.SplitQueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.memory.ProxyAddressHandle;
import org.jdapl.internal.proxy.client.memory.ProxyWindow;
import org.jdapl.internal.proxy.client.memory.RegionFactory;
import org.jdapl.internal.proxy.client.queue.LocalQueuePair;
import org.jdapl.internal.proxy.client.queue.ProxyQueuePair;
import org.jdapl.internal.proxy.client.queue.SrqForwarder;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreateWindow;
import org.jdapl.internal.proxy.wire.Requests.FindRoute;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jspecify.annotations.Nullable;

/** A protection domain in the proxy and, with MSS, one in this process. */
final class ProxyProtectionDomain implements ProtectionDomain {
    private final ProxyDevice device;
    private final int id;
    private final @Nullable ProtectionDomain local;
    private final RegionFactory regions;

    ProxyProtectionDomain(ProxyDevice device, int id, @Nullable ProtectionDomain local) {
        this.device = device;
        this.id = id;
        this.local = local;
        regions =
                new RegionFactory(device.link, id, local, RegionFile::create, device.progress::catchUpAll, device.log);
    }

    @Override
    public Allocation allocate(long length, Set<Privilege> privileges) {
        return regions.allocate(length, privileges);
    }

    @Override
    public Registration register(long address, long length, Set<Privilege> privileges) {
        return regions.stage(address, length, privileges);
    }

    @Override
    public Registration adopt(RegionFile file, Set<Privilege> privileges) {
        throw new IllegalStateException("a proxy does not go through a proxy");
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        if (local == null) {
            return new ProxyQueuePair(device, id, spec);
        }
        QueuePair receiver = local.createQueuePair(spec);
        if (spec.type() == ServiceType.DATAGRAM) {
            return new LocalQueuePair(receiver, device);
        }
        try (Rollback rollback = new Rollback()) {
            rollback.add(receiver::close);
            rollback.add(receiver::stop);
            QueuePair pair = new SplitQueuePair(
                    new LocalQueuePair(receiver, device), new ProxyQueuePair(device, id, spec.withoutReceives()));
            rollback.commit();
            return pair;
        }
    }

    @Override
    public DeviceSrq createSrq(SrqWorkQueue pool) {
        return local == null ? new SrqForwarder(device, id, pool) : local.createSrq(pool);
    }

    @Override
    public DeviceWindow createWindow() {
        Created created = device.link.call(new CreateWindow(id), Created.class);
        return new ProxyWindow(device, created.id(), created.number());
    }

    @Override
    public CompletableFuture<DeviceAddressHandle> resolveAddressHandle(FabricAddress peer, int queuePair) {
        if (local != null) {
            return local.resolveAddressHandle(peer, queuePair);
        }
        Created created = device.link.call(new FindRoute(id, new QueuePairAddress(peer, queuePair)), Created.class);
        ProxyAddressHandle route = new ProxyAddressHandle(device.link, id, created.id());
        device.searches.put(route.id, route);
        return route.search;
    }

    @Override
    public void close() {
        device.searches.values().removeIf(route -> route.zone == id);
        device.link.tell(new Free(id));
        if (local != null) {
            local.close();
        }
    }
}
