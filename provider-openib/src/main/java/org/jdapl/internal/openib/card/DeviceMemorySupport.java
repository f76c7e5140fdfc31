package org.jdapl.internal.openib.card;

import java.io.File;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.os.CFunction;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.Mlx5Library;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/**
 * Finds out whether a card can register device memory, such as a GPU's, and what is missing if it cannot. No attribute
 * reports either way to do that.
 */
public final class DeviceMemorySupport {
    /** Where the kernel lists its peer-memory drivers. Only some kernels that have such drivers have this directory. */
    private static final String PEER_DRIVERS = "/sys/kernel/mm/memory_peers";

    private static final List<String> PEER_MODULES = List.of("/sys/module/nvidia_peermem", "/sys/module/nv_peer_mem");

    private final Optional<Mlx5Library> mlx5;
    private final Map<Capability, String> obstacles = new EnumMap<>(Capability.class);

    /** Examines the card of an {@code ibv_context}. */
    DeviceMemorySupport(long context, Vendor vendor) {
        mlx5 = vendor == Vendor.MELLANOX ? Mlx5Library.of(context) : Optional.empty();
        Optional<String> toBoth = obstacleToBoth(vendor);
        toBoth.or(() -> obstacleToDmaBuf(context)).ifPresent(cause -> obstacles.put(Capability.DMA_BUF, cause));
        toBoth.or(this::obstacleToPeerMemory).ifPresent(cause -> obstacles.put(Capability.PEER_MEMORY, cause));
    }

    Set<Capability> capabilities() {
        Set<Capability> capabilities = EnumSet.of(Capability.DMA_BUF, Capability.PEER_MEMORY);
        capabilities.removeAll(obstacles.keySet());
        return capabilities;
    }

    /** Says what keeps the card from having {@code DMA_BUF} or {@code PEER_MEMORY}, as a clause. */
    public Optional<String> obstacleTo(Capability capability) {
        return Optional.ofNullable(obstacles.get(capability));
    }

    /** Returns the direct verbs if the card's driver is mlx5. */
    public Optional<Mlx5Library> mlx5() {
        return mlx5;
    }

    private static Optional<String> obstacleToBoth(Vendor vendor) {
        if (vendor == Vendor.SOFT_ROCE || vendor == Vendor.SIW) {
            return Optional.of(
                    "this is a software device, which copies with the CPU and so cannot reach device memory");
        }
        if (vendor == Vendor.MELLANOX && !Mlx5Library.isInstalled()) {
            return Optional.of(Mlx5Library.FILE + " is needed to turn off scatter-to-CQE, with which the"
                    + " CPU would copy short messages into device memory; install"
                    + " ibverbs-providers (Debian, Ubuntu) or libibverbs (Red Hat, SUSE)");
        }
        return Optional.empty();
    }

    /** Registers the descriptor -1. Only a driver that takes dma-bufs gets as far as to find it bad. */
    private static Optional<String> obstacleToDmaBuf(long context) {
        Optional<CFunction> register = VerbsLibrary.regDmabufMr();
        if (register.isEmpty()) {
            return Optional.of("libibverbs has no ibv_reg_dmabuf_mr; install rdma-core 34 or later");
        }
        LibIbverbs verbs = VerbsLibrary.get();
        long pd = verbs.ibv_alloc_pd(context);
        if (pd == 0) {
            return Optional.of(Errno.failure(Errno.last(), "create a protection domain to test for dma-buf support")
                    .getMessage());
        }
        register.get().call(pd, 0, Mapping.pageSize(), 0, -1, VerbsAbi.IBV_ACCESS_LOCAL_WRITE);
        int errno = Errno.last();
        verbs.ibv_dealloc_pd(pd);
        return errno == Errno.EBADF
                ? Optional.empty()
                : Optional.of(Errno.failure(errno, "use ibv_reg_dmabuf_mr").getMessage()
                        + "; the card's driver must support this call in both Linux and rdma-core:"
                        + " mlx5 does from Linux 5.12 and rdma-core 34, and irdma and"
                        + " bnxt_re only in much later releases, such as Linux 6.12");
    }

    /** Peer memory is not in Linux itself, and only for mlx5 does a loaded driver show that the card uses it. */
    private Optional<String> obstacleToPeerMemory() {
        if (mlx5.isEmpty()) {
            return Optional.of("jdapl uses peer memory only on cards whose driver is mlx5");
        }
        String[] drivers = new File(PEER_DRIVERS).list();
        boolean loaded = (drivers != null && drivers.length > 0)
                || PEER_MODULES.stream().anyMatch(module -> new File(module).exists());
        return loaded
                ? Optional.empty()
                : Optional.of("no peer-memory driver is loaded; for an NVIDIA GPU, run 'modprobe nvidia-peermem'");
    }
}
