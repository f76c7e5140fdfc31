package org.jdapl.internal.scif;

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
import org.jdapl.internal.common.device.Window;
import org.jdapl.internal.common.os.Mapping;
import org.jdapl.internal.common.os.Undo;

/** A protection domain, which on this device is only a number. */
record ScifDomain(ScifDevice device, int id) implements Domain {
    @Override
    public Allocation allocate(long length, Set<Privilege> privileges) {
        int rights = RemoteRights.of(privileges);
        try (Undo undo = new Undo()) {
            RegionFile file = rights == 0 ? null : RegionFile.create(length);
            Mapping mapping = file == null ? Mapping.anonymousRegion(length) : file.mapping();
            undo.add(mapping::unmap);
            if (file != null) {
                undo.add(file::revoke);
                file.seal(privileges);
            }
            long address = file == null ? mapping.address() : file.data();
            ScifRegion region = device.regions.add(
                    key -> new ScifRegion(this, key, address, length, rights, file, ScifRegion.Origin.ALLOCATED));
            undo.commit();
            return new Allocation(mapping, region);
        }
    }

    @Override
    public boolean sharesAllocations() {
        return true;
    }

    @Override
    public Registration register(long address, long length, Set<Privilege> privileges) {
        return device.regions.add(key -> new ScifRegion(
                this, key, address, length, RemoteRights.of(privileges), null, ScifRegion.Origin.FOREIGN));
    }

    @Override
    public Registration adopt(RegionFile file, Set<Privilege> privileges) {
        int rights = RemoteRights.of(privileges);
        try (Undo undo = new Undo()) {
            RegionFile shared = rights == 0 ? null : file.duplicate();
            if (shared != null) {
                undo.add(shared::revoke);
            }
            ScifRegion region = device.regions.add(key ->
                    new ScifRegion(this, key, file.data(), file.length(), rights, shared, ScifRegion.Origin.ADOPTED));
            undo.commit();
            return region;
        }
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        return device.addPair(number -> spec.type() == ServiceType.RELIABLE
                ? new ReliablePair(this, number, spec)
                : new DatagramPair(device, number, spec));
    }

    @Override
    public SharedQueue createSharedQueue(ReceivePool pool) {
        return new ScifSharedQueue(pool);
    }

    @Override
    public Window createWindow() {
        return device.regions.addWindow(key -> new ScifWindow(device, key));
    }

    @Override
    public CompletableFuture<Route> findRoute(FabricAddress peer, int queuePair) {
        synchronized (device) {
            Link link = device.links.to(peer);
            return CompletableFuture.completedFuture(
                    link == null ? () -> {} : DatagramRoute.to(device, link, queuePair));
        }
    }

    @Override
    public void close() {}
}
