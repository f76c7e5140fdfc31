package org.jdapl.internal.common.device;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.SrqWorkQueue;

/** A protection domain: its queue pairs, and their peers, can use its memory and no other. */
public interface ProtectionDomain {
    /** Allocates zeroed memory of the kind that this device moves fastest, and registers it. */
    Allocation allocate(long length, Set<Privilege> privileges);

    /** Tells whether peers map allocated memory, which therefore is never in chunks. */
    default boolean sharesAllocations() {
        return false;
    }

    /**
     * Registers memory, which may be a mapped file. The caller keeps it mapped until the registration is closed. For the
     * chunks of a region, several threads do either at once while their starter holds the control lock.
     */
    Registration register(long address, long length, Set<Privilege> privileges);

    /** Registers memory without pinning it, on a device that has that capability. */
    default Registration registerOnDemand(long address, long length, Set<Privilege> privileges, boolean prefetch) {
        throw new IllegalStateException("this device has no on-demand paging");
    }

    /** Does the same, for local access only, under one key for the whole process. */
    default Registration registerImplicitly(long address, long length, Set<Privilege> privileges, boolean prefetch) {
        throw new IllegalStateException("this device has no implicit on-demand paging");
    }

    /** Registers a memory file that has been shared with or by a proxy. The caller keeps it, and its pages outlast the registration. */
    Registration adopt(RegionFile file, Set<Privilege> privileges);

    /** Creates a queue pair that takes receives at once. A datagram one takes sends at once too. */
    QueuePair createQueuePair(QueuePairSpec spec);

    /** Creates the device's part of a shared receive queue, for queue pairs of this domain. */
    DeviceSrq createSrq(SrqWorkQueue pool);

    /** Creates an unbound window, which can be bound to memory that has the privilege to write locally. */
    DeviceWindow createWindow();

    /** Finds the way to one queue pair. It throws for an address that is of no use, and otherwise never waits for the network. */
    CompletableFuture<DeviceAddressHandle> resolveAddressHandle(FabricAddress peer, int queuePair);

    void close();

    /** Allocated memory. The caller lets go of the mapping, after closing the registration. */
    record Allocation(Mapping mapping, Registration registration) {}
}
