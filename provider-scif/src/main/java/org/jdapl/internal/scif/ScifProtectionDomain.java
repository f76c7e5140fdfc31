package org.jdapl.internal.scif;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.NumaPolicy;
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
import org.jdapl.internal.scif.memory.RegionTable;
import org.jdapl.internal.scif.memory.ScifRegion;
import org.jdapl.internal.scif.queue.AddressHandleTable;
import org.jdapl.internal.scif.queue.QueuePairContext;
import org.jdapl.internal.scif.queue.QueuePairTable;
import org.jdapl.internal.scif.queue.ScifSrq;
import org.jdapl.internal.scif.shm.AccessFlags;

/** A protection domain, which on this device is only a number. */
record ScifProtectionDomain(
        int id,
        RegionTable regions,
        QueuePairTable queuePairs,
        QueuePairContext queuePairContext,
        AddressHandleTable addressHandles)
        implements ProtectionDomain {
    @Override
    public Allocation allocate(long length, Set<Privilege> privileges, NumaPolicy placement) {
        int rights = AccessFlags.of(privileges);
        try (Rollback rollback = new Rollback()) {
            // With no file, this side serves the peers' transfers.
            RegionFile file = rights == 0 || !RegionFile.canSeal(privileges) ? null : RegionFile.create(length);
            Mapping mapping = file == null ? Mapping.anonymousRegion(length) : file.mapping();
            rollback.add(mapping::unmap);
            mapping.place(placement);
            if (file != null) {
                rollback.add(file::revoke);
                file.seal(privileges);
            }
            long address = file == null ? mapping.address() : file.data();
            ScifRegion region = regions.add(id, address, length, rights, file, ScifRegion.Origin.ALLOCATED);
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
        return regions.add(id, address, length, AccessFlags.of(privileges), null, ScifRegion.Origin.FOREIGN);
    }

    @Override
    public Registration adopt(RegionFile file, Set<Privilege> privileges) {
        int rights = AccessFlags.of(privileges);
        try (Rollback rollback = new Rollback()) {
            RegionFile shared = rights == 0 ? null : file.duplicate();
            if (shared != null) {
                rollback.add(shared::revoke);
            }
            ScifRegion region = regions.add(id, file.data(), file.length(), rights, shared, ScifRegion.Origin.ADOPTED);
            rollback.commit();
            return region;
        }
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        return queuePairs.create(queuePairContext, id, spec);
    }

    @Override
    public DeviceSrq createSrq(SrqWorkQueue receives) {
        return new ScifSrq(receives);
    }

    @Override
    public DeviceWindow createWindow() {
        return regions.addWindow();
    }

    @Override
    public CompletableFuture<DeviceAddressHandle> resolveAddressHandle(FabricAddress peer, int queuePair) {
        return CompletableFuture.completedFuture(addressHandles.resolve(peer, queuePair));
    }

    @Override
    public void close() {}
}
