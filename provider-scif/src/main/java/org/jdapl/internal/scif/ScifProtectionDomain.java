package org.jdapl.internal.scif;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.device.DeviceSrq;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.SrqWorkQueue;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.memory.ScifRegion;
import org.jdapl.internal.scif.memory.ScifWindow;
import org.jdapl.internal.scif.queue.RcQueuePair;
import org.jdapl.internal.scif.queue.ScifAddressHandle;
import org.jdapl.internal.scif.queue.ScifSrq;
import org.jdapl.internal.scif.queue.UdQueuePair;
import org.jdapl.internal.scif.shm.AccessFlags;

/** A protection domain, which on this device is only a number. */
public record ScifProtectionDomain(ScifDevice device, int id) implements ProtectionDomain {
    @Override
    public Allocation allocate(long length, Set<Privilege> privileges) {
        int rights = AccessFlags.of(privileges);
        try (Rollback rollback = new Rollback()) {
            RegionFile file = rights == 0 ? null : RegionFile.create(length);
            Mapping mapping = file == null ? Mapping.anonymousRegion(length) : file.mapping();
            rollback.add(mapping::unmap);
            if (file != null) {
                rollback.add(file::revoke);
                file.seal(privileges);
            }
            long address = file == null ? mapping.address() : file.data();
            ScifRegion region = device.regions.add(
                    key -> new ScifRegion(this, key, address, length, rights, file, ScifRegion.Origin.ALLOCATED));
            rollback.commit();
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
                this, key, address, length, AccessFlags.of(privileges), null, ScifRegion.Origin.FOREIGN));
    }

    @Override
    public Registration adopt(RegionFile file, Set<Privilege> privileges) {
        int rights = AccessFlags.of(privileges);
        try (Rollback rollback = new Rollback()) {
            RegionFile srq = rights == 0 ? null : file.duplicate();
            if (srq != null) {
                rollback.add(srq::revoke);
            }
            ScifRegion region = device.regions.add(key ->
                    new ScifRegion(this, key, file.data(), file.length(), rights, srq, ScifRegion.Origin.ADOPTED));
            rollback.commit();
            return region;
        }
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        return device.addPair(number -> spec.type() == ServiceType.RELIABLE
                ? new RcQueuePair(this, number, spec)
                : new UdQueuePair(device, number, spec));
    }

    @Override
    public DeviceSrq createSrq(SrqWorkQueue pool) {
        return new ScifSrq(pool);
    }

    @Override
    public DeviceWindow createWindow() {
        return device.regions.addWindow(key -> new ScifWindow(device, key));
    }

    @Override
    public CompletableFuture<DeviceAddressHandle> resolveAddressHandle(FabricAddress peer, int queuePair) {
        synchronized (device) {
            PeerSocket peerSocket = device.links.to(peer);
            return CompletableFuture.completedFuture(
                    peerSocket == null ? () -> {} : ScifAddressHandle.to(device, peerSocket, queuePair));
        }
    }

    @Override
    public void close() {}
}
