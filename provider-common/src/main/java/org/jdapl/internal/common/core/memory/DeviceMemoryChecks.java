package org.jdapl.internal.common.core.memory;

import java.util.Optional;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Libc;

/** Checks what an application names as device memory. A driver would answer each mistake with the same error. */
final class DeviceMemoryChecks {
    private static final long DMA_BUF_MAGIC = 0x444d_4142;

    private DeviceMemoryChecks() {}

    /** The descriptor is not duplicated, since closing the duplicate of a wrong one would drop its file's locks. */
    static void checkDmaBuf(ZoneContext zone, int descriptor, long offset, long length) {
        require(zone.adapter(), Capability.DMA_BUF);
        long[] fileSystem = new long[Libc.STATFS_WORDS];
        if (Libc.get().fstatfs(descriptor, fileSystem) != 0) {
            throw Checks.invalid(Errno.failure(Errno.last(), "register the descriptor " + descriptor + " as a dma-buf")
                    .getMessage());
        }
        if (fileSystem[0] != DMA_BUF_MAGIC) {
            throw Checks.invalid(
                    "the descriptor " + descriptor + " is not a dma-buf; for a file, use ProtectionZone.map");
        }
        // A dma-buf tells its size in this way, and has no position that would move.
        long size = Libc.get().lseek(descriptor, 0, Libc.SEEK_END);
        if (offset < 0 || length < 0 || offset > size - length) {
            throw Checks.invalid("cannot register " + length + " bytes at offset " + offset + " of a dma-buf of " + size
                    + " bytes: the range must lie inside the dma-buf");
        }
    }

    static void checkPeerMemory(ZoneContext zone, long address, long length) {
        require(zone.adapter(), Capability.PEER_MEMORY);
        if (address <= 0 || length < 0 || address > Long.MAX_VALUE - length) {
            throw Checks.invalid("cannot register " + length + " bytes at the address 0x" + Long.toHexString(address)
                    + ": the address must be positive, the length must"
                    + " not be negative, and their sum must not overflow");
        }
    }

    private static void require(AdapterContext adapter, Capability capability) {
        try {
            adapter.require(capability);
        } catch (DatException lack) {
            Optional<String> cause = adapter.device().whyLacks(capability);
            throw cause.isEmpty()
                    ? lack
                    : new DatException(ReturnType.MODEL_NOT_SUPPORTED, lack.getMessage() + ": " + cause.get());
        }
    }
}
