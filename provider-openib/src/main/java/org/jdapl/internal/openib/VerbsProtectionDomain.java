package org.jdapl.internal.openib;

import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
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
import org.jdapl.internal.common.os.CFunction;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.card.OnDemandPaging;
import org.jdapl.internal.openib.card.ScatterToCqe;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.port.Pinning;
import org.jdapl.internal.openib.port.VerbsPort;
import org.jdapl.internal.openib.queue.VerbsAddressHandle;
import org.jdapl.internal.openib.queue.VerbsDeviceContext;
import org.jdapl.internal.openib.queue.VerbsQueuePair;
import org.jdapl.internal.openib.queue.VerbsRegion;
import org.jdapl.internal.openib.queue.VerbsSrq;
import org.jdapl.internal.openib.queue.VerbsWindow;

/** An {@code ibv_pd}. */
final class VerbsProtectionDomain implements ProtectionDomain {
    /** C's {@code SIZE_MAX}. */
    private static final long WHOLE_ADDRESS_SPACE = -1;

    private final LibIbverbs verbs = VerbsLibrary.get();
    private final VerbsDeviceContext device;
    private final VerbsPort port;
    private final long pd;
    private final ScatterToCqe scatter;

    /** One reference for each address handle that is being created, and one more until the domain is closed. */
    private final AtomicInteger references = new AtomicInteger(1);

    private volatile boolean closed;

    /** The {@code ibv_mr} for the whole address space, or 0 until one is needed. */
    private volatile long implicitMr;

    VerbsProtectionDomain(VerbsDeviceContext device, ScatterToCqe scatter) {
        this.scatter = scatter;
        this.device = device;
        port = device.port();
        pd = device.failures().check(verbs.ibv_alloc_pd(device.ibvContext()), "create a protection domain", 0);
    }

    @Override
    public Allocation allocate(long length, Set<Privilege> privileges, NumaPolicy placement) {
        Mapping mapping = Mapping.anonymousRegion(length).place(placement);
        try (Rollback rollback = new Rollback()) {
            rollback.add(mapping::unmap);
            Allocation allocation =
                    new Allocation(mapping, register(mapping.address(), length, privileges, VerbsRegion.Kind.OWN));
            rollback.commit();
            return allocation;
        }
    }

    @Override
    public Registration register(long address, long length, Set<Privilege> privileges) {
        return register(
                address,
                length,
                privileges,
                privileges.contains(Privilege.REMOTE_WRITE)
                        ? VerbsRegion.Kind.FOREIGN_TARGET
                        : VerbsRegion.Kind.FOREIGN);
    }

    @Override
    public Registration adopt(RegionFile file, Set<Privilege> privileges) {
        return register(file.data(), file.length(), privileges, VerbsRegion.Kind.OWN);
    }

    @Override
    public Registration registerOnDemand(long address, long length, Set<Privilege> privileges, boolean prefetch) {
        return prefetched(register(address, length, privileges, VerbsRegion.Kind.ON_DEMAND), privileges, prefetch);
    }

    @Override
    public Registration registerImplicitly(long address, long length, Set<Privilege> privileges, boolean prefetch) {
        return prefetched(
                new VerbsRegion(device, pd, implicitMr(), address, length, VerbsRegion.Kind.IMPLICIT),
                privileges,
                prefetch);
    }

    /** The offset also serves as the region's address (iova), since the two must be equal within a page. */
    @Override
    public Registration registerDmaBuf(int descriptor, long offset, long length, Set<Privilege> privileges) {
        CFunction register = VerbsLibrary.regDmabufMr().orElseThrow();
        long mr = register.call(pd, offset, length, offset, descriptor, prepareForDeviceMemory(privileges));
        if (mr == 0) {
            throw device.failures().dmaBuf(Errno.last(), length);
        }
        return new VerbsRegion(device, pd, mr, offset, length, VerbsRegion.Kind.DEVICE);
    }

    @Override
    public Registration registerPeerMemory(long address, long length, Set<Privilege> privileges) {
        // The kernel would pin such memory too, and the card could then overwrite the JVM's heap.
        if (Pinning.SELF.overlapsHostMemory(address, length)) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "the " + length + " bytes at 0x" + Long.toHexString(address)
                            + " include host memory, so they cannot be registered as device memory;"
                            + " register host memory as a ByteBuffer or a MemorySegment");
        }
        long mr = verbs.ibv_reg_mr(pd, address, length, prepareForDeviceMemory(privileges));
        if (mr == 0) {
            throw device.failures().peerMemory(Errno.last(), address, length);
        }
        return new VerbsRegion(device, pd, mr, address, length, VerbsRegion.Kind.DEVICE);
    }

    /** Returns the access flags, which lack the one for windows because Linux refuses it for a dma-buf. */
    private int prepareForDeviceMemory(Set<Privilege> privileges) {
        device.requireAlive("register memory");
        scatter.turnOffForDeviceMemory(privileges.contains(Privilege.LOCAL_WRITE));
        return accessOf(privileges);
    }

    /** This registration pins nothing, so the monitor is not held for long. */
    private synchronized long implicitMr() {
        if (implicitMr == 0) {
            implicitMr = device.failures()
                    .check(
                            verbs.ibv_reg_mr(
                                    pd,
                                    0,
                                    WHOLE_ADDRESS_SPACE,
                                    VerbsAbi.IBV_ACCESS_ON_DEMAND | VerbsAbi.IBV_ACCESS_LOCAL_WRITE),
                            "register the whole address space for implicit"
                                    + " on-demand paging (JDAPL_ODP_IMPLICIT=0 turns this off)",
                            0);
        }
        return implicitMr;
    }

    private Registration prefetched(VerbsRegion region, Set<Privilege> privileges, boolean prefetch) {
        if (prefetch) {
            OnDemandPaging.prefetch(
                    device.ibvContext(),
                    pd,
                    region.lkey(),
                    region.address(),
                    region.length(),
                    privileges.contains(Privilege.LOCAL_WRITE) || privileges.contains(Privilege.REMOTE_WRITE));
        }
        return region;
    }

    private VerbsRegion register(long address, long length, Set<Privilege> privileges, VerbsRegion.Kind kind) {
        device.requireAlive("register memory");
        int access = accessOf(privileges);
        if (kind == VerbsRegion.Kind.ON_DEMAND) {
            access |= VerbsAbi.IBV_ACCESS_ON_DEMAND;
        } else if (privileges.contains(Privilege.LOCAL_WRITE)
                && device.attributes().capabilities().contains(Capability.MEMORY_WINDOWS)) {
            access |= VerbsAbi.IBV_ACCESS_MW_BIND;
        }
        long mr = verbs.ibv_reg_mr(pd, address, length, access);
        if (mr == 0) {
            throw device.failures().registration(Errno.last(), address, length, kind != VerbsRegion.Kind.ON_DEMAND);
        }
        return new VerbsRegion(device, pd, mr, address, length, kind);
    }

    private static int accessOf(Set<Privilege> privileges) {
        int access = 0;
        for (Privilege privilege : privileges) {
            access |= switch (privilege) {
                case LOCAL_WRITE -> VerbsAbi.IBV_ACCESS_LOCAL_WRITE;
                case REMOTE_READ -> VerbsAbi.IBV_ACCESS_REMOTE_READ;
                // Verbs allows remote writes and atomics only together with local writes.
                case REMOTE_WRITE -> VerbsAbi.IBV_ACCESS_REMOTE_WRITE | VerbsAbi.IBV_ACCESS_LOCAL_WRITE;
                case REMOTE_ATOMIC -> VerbsAbi.IBV_ACCESS_REMOTE_ATOMIC | VerbsAbi.IBV_ACCESS_LOCAL_WRITE;
            };
        }
        return access;
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        return new VerbsQueuePair(device, pd, scatter, spec);
    }

    @Override
    public DeviceSrq createSrq(SrqWorkQueue work) {
        return new VerbsSrq(device, pd, work);
    }

    @Override
    public DeviceWindow createWindow() {
        device.requireAlive("create a memory window");
        long mw = device.failures().check(device.ops().allocateWindow(pd), "create a memory window", 0);
        return new VerbsWindow(device, mw);
    }

    @Override
    public CompletableFuture<DeviceAddressHandle> resolveAddressHandle(FabricAddress peer, int queuePair) {
        return resolve(peer, queuePair, false);
    }

    @Override
    public CompletableFuture<DeviceAddressHandle> resolveCmAddressHandle(FabricAddress peer, int queuePair) {
        return resolve(peer, queuePair, true);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The result gets the failure.
    private CompletableFuture<DeviceAddressHandle> resolve(FabricAddress peer, int queuePair, boolean fromAnyAddress) {
        device.requireAlive("create an address handle");
        int portChanges = port.changes();
        ByteBuffer path = VerbsLibrary.struct(VerbsAbi.AhAttr.SIZE);
        port.writeDatagramPath(path, peer, fromAnyAddress);
        CompletableFuture<DeviceAddressHandle> creation =
                device.resolver().submit(peer, () -> createAddressHandle(path, peer, queuePair, portChanges));
        references.incrementAndGet();
        // A caller that no longer wants the handle closes it as the result completes, before the domain is freed.
        CompletableFuture<DeviceAddressHandle> result = new CompletableFuture<>();
        creation.whenComplete((handle, failure) -> {
            if (failure == null) {
                result.complete(handle);
            } else {
                result.completeExceptionally(failure);
            }
            release();
        });
        return result;
    }

    private DeviceAddressHandle createAddressHandle(
            ByteBuffer path, FabricAddress peer, int queuePair, int portChanges) {
        if (closed) {
            throw new DatException(ReturnType.INVALID_HANDLE, "the protection zone is closed");
        }
        long handle = verbs.ibv_create_ah(pd, path.array());
        if (handle == 0) {
            int errno = Errno.last();
            if (errno == VerbsAbi.EINVAL && (port.isLinkDown() || port.changes() != portChanges)) {
                throw new DatException(
                        ReturnType.INVALID_ADDRESS,
                        "cannot create an address handle for " + peer + ": "
                                + (port.isLinkDown()
                                        ? "the link of " + port + " is down"
                                        : "the addresses of " + port + " have just changed"));
            }
            DatException failure = device.failures()
                    .noPath(errno, peer)
                    .orElseGet(() -> device.failures().creation(errno, "create an address handle for " + peer, 0));
            throw failure.type() == ReturnType.INSUFFICIENT_RESOURCES
                    ? failure
                    : new DatException(ReturnType.INVALID_ADDRESS, failure.getMessage());
        }
        return new VerbsAddressHandle(device, handle, queuePair, portChanges);
    }

    /** Does not wait for the address handles that are being created. The last of them frees the domain. */
    @Override
    public void close() {
        closed = true;
        release();
    }

    private void release() {
        if (references.decrementAndGet() == 0) {
            if (implicitMr != 0) {
                device.warnIfNotFreed(
                        verbs.ibv_dereg_mr(implicitMr), "the memory region for implicit on-demand paging");
            }
            device.freeAfterQueuePairs(() -> verbs.ibv_dealloc_pd(pd), "a protection domain");
        }
    }
}
