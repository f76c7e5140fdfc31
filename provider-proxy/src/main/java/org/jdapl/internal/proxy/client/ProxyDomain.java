package org.jdapl.internal.proxy.client;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.Domain;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.ReceivePool;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.Registration;
import org.jdapl.internal.common.device.Route;
import org.jdapl.internal.common.device.SharedQueue;
import org.jdapl.internal.common.device.SplitPair;
import org.jdapl.internal.common.device.Window;
import org.jdapl.internal.common.handshake.QueuePairAddress;
import org.jdapl.internal.common.os.Undo;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreateWindow;
import org.jdapl.internal.proxy.wire.Requests.FindRoute;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jspecify.annotations.Nullable;

/** A protection domain in the proxy and, with MSS, one in this process. */
final class ProxyDomain implements Domain {
    private final ProxyDevice device;
    private final int id;
    private final @Nullable Domain local;
    private final RegionMaker regions;

    ProxyDomain(ProxyDevice device, int id, @Nullable Domain local) {
        this.device = device;
        this.id = id;
        this.local = local;
        regions = new RegionMaker(device.link, id, local, RegionFile::create, device.progress::catchUpAll, device.log);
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
            return new ProxyPair(device, id, spec);
        }
        QueuePair receiver = local.createQueuePair(spec);
        if (spec.type() == ServiceType.DATAGRAM) {
            return new OwnPair(receiver, device);
        }
        try (Undo undo = new Undo()) {
            undo.add(receiver::close);
            undo.add(receiver::stop);
            QueuePair pair =
                    new SplitPair(new OwnPair(receiver, device), new ProxyPair(device, id, spec.withoutReceives()));
            undo.commit();
            return pair;
        }
    }

    @Override
    public SharedQueue createSharedQueue(ReceivePool pool) {
        return local == null ? new PoolFeed(device, id, pool) : local.createSharedQueue(pool);
    }

    @Override
    public Window createWindow() {
        Created created = device.link.call(new CreateWindow(id), Created.class);
        return new ProxyWindow(device, created.id(), created.number());
    }

    @Override
    public CompletableFuture<Route> findRoute(FabricAddress peer, int queuePair) {
        if (local != null) {
            return local.findRoute(peer, queuePair);
        }
        Created created = device.link.call(new FindRoute(id, new QueuePairAddress(peer, queuePair)), Created.class);
        ProxyRoute route = new ProxyRoute(device.link, id, created.id());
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
