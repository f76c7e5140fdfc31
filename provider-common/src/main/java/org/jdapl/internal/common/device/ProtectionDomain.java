package org.jdapl.internal.common.device;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.NumaPolicy;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.SrqWorkQueue;

/**
 * A protection domain (PD). Its queue pairs and their peers can use the memory registered in it, and no other memory.
 */
public interface ProtectionDomain {
    /**
     * Allocates zeroed memory of the kind that this device moves fastest, and registers it. The device places the memory
     * before it pins any.
     */
    Allocation allocate(long length, Set<Privilege> privileges, NumaPolicy placement);

    /** Allocates memory on any NUMA node. */
    default Allocation allocate(long length, Set<Privilege> privileges) {
        return allocate(length, privileges, NumaPolicy.NONE);
    }

    /** Tells whether peers map allocated memory. Such memory is never registered in chunks. */
    default boolean sharesAllocations() {
        return false;
    }

    /**
     * Registers memory, which may be a mapped file. The caller keeps the memory mapped until the registration is
     * closed. The chunks of a region are registered and closed by several threads at once.
     */
    Registration register(long address, long length, Set<Privilege> privileges);

    /** Registers memory without pinning it, on a device that has that capability. */
    default Registration registerOnDemand(long address, long length, Set<Privilege> privileges, boolean prefetch) {
        throw new IllegalStateException("this device has no on-demand paging");
    }

    /** Registers memory for local access by implicit on-demand paging, which has one key for the whole process. */
    default Registration registerImplicitly(long address, long length, Set<Privilege> privileges, boolean prefetch) {
        throw new IllegalStateException("this device has no implicit on-demand paging");
    }

    /** Registers a range that lies inside a dma-buf, on a device that has that capability. The caller keeps the descriptor. */
    default Registration registerDmaBuf(int descriptor, long offset, long length, Set<Privilege> privileges) {
        throw new IllegalStateException("this device cannot register a dma-buf");
    }

    /** Registers device memory through a peer-memory driver, on a device that has that capability. */
    default Registration registerPeerMemory(long address, long length, Set<Privilege> privileges) {
        throw new IllegalStateException("this device cannot register peer memory");
    }

    /**
     * Registers a memory file that has been shared with or by a proxy. The caller keeps the file, whose pages outlast
     * the registration.
     */
    Registration adopt(RegionFile file, Set<Privilege> privileges);

    /** Creates a queue pair that accepts receives at once. A UD queue pair also accepts sends at once. */
    QueuePair createQueuePair(QueuePairSpec spec);

    /** Creates the device's part of a shared receive queue, for queue pairs of this domain. */
    DeviceSrq createSrq(SrqWorkQueue receives);

    /** Creates an unbound window, which can be bound to memory that has the privilege to write locally. */
    DeviceWindow createWindow();

    /**
     * Creates the address handle for a remote queue pair. This throws if the address is invalid, and never waits for
     * the network.
     */
    CompletableFuture<DeviceAddressHandle> resolveAddressHandle(FabricAddress peer, int queuePair);

    /**
     * Creates the address handle for a CM's messages. Those state their sender themselves, so they may leave from
     * {@link Device#addressToward} the peer, while an endpoint's datagrams must leave from the address that it gives peers.
     */
    default CompletableFuture<DeviceAddressHandle> resolveCmAddressHandle(FabricAddress peer, int queuePair) {
        return resolveAddressHandle(peer, queuePair);
    }

    void close();

    /** Allocated memory. The caller closes the registration first, and then releases the mapping. */
    record Allocation(Mapping mapping, Registration registration) {}
}
