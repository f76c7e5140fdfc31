package org.jdapl.internal.openib.port;

import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.openib.ffi.VerbsAbi;

/** Describes the failures of the verbs that create objects on one port. An action completes "cannot ...". */
public record VerbsFailures(String port, boolean softRoce, Pinning pinning, RdmaCgroup cgroup) {
    /** The kernel counts a region's pages in 32 bits, and calls more an invalid argument. */
    private static final long TOO_LONG_TO_PIN = 0xffff_ffffL << 12;

    /** Returns the pointer that the last C function returned, or throws for errno if the pointer is null. */
    public long check(long pointer, String action, long queueBytes) {
        if (pointer == 0) {
            throw creation(Errno.last(), action, queueBytes);
        }
        return pointer;
    }

    /** Describes the failure to create an object whose queues take about so many bytes of pinned memory on a card. */
    public DatException creation(int errno, String action, long queueBytes) {
        return failure(errno, action + " on " + port, 0, softRoce ? 0 : queueBytes);
    }

    public DatException registration(int errno, long address, long length, boolean pins) {
        DatException failure = failure(errno, "register " + length + " bytes with " + port, address, pins ? length : 0);
        return errno != Errno.EFAULT
                ? failure
                : new DatException(
                        ReturnType.INVALID_PARAMETER,
                        failure.getMessage()
                                + pinning.fileAt(address)
                                        .map(file -> "; the memory is a mapping of " + file + ", and "
                                                + rulesForFiles(System.getProperty("os.version", "")))
                                        .orElse(""));
    }

    /** Describes the failure to register a range that lies inside a dma-buf. */
    public DatException dmaBuf(int errno, long length) {
        DatException failure = failure(errno, "register " + length + " bytes of a dma-buf with " + port, 0, 0);
        return failure.type() == ReturnType.INSUFFICIENT_RESOURCES
                ? failure
                : new DatException(
                        errno == Errno.EBADF ? ReturnType.INVALID_PARAMETER : failure.type(),
                        failure.getMessage() + "; the driver that exports the dma-buf might"
                                + " not allow this card to access it; see dmesg");
    }

    public DatException peerMemory(int errno, long address, long length) {
        DatException failure = failure(
                errno, "register " + length + " bytes at 0x" + Long.toHexString(address) + " with " + port, 0, 0);
        return errno != Errno.EFAULT
                ? failure
                : new DatException(
                        ReturnType.INVALID_PARAMETER,
                        failure.getMessage() + "; no peer-memory driver recognizes the whole range as one allocation");
    }

    /** Says which mapped files a release of Linux pins. */
    static String rulesForFiles(String release) {
        return release.matches("([345]\\.\\d+|6\\.[01])(\\D.*)?")
                ? "Linux " + release + " lets a device use neither a read-only mapping nor pages"
                        + " beyond the end of the file; for a read-only mapping use"
                        + " ProtectionZone.map, which copies the file, or Linux 6.2 or later"
                : "Linux lets a device write a mapped file only on tmpfs"
                        + " or hugetlbfs, and never read beyond the end of the file";
    }

    /** Describes the failure of a verb that names a path. The type is {@code INVALID_ADDRESS} if there is no path. */
    public Optional<DatException> noPath(int errno, FabricAddress peer) {
        if (errno != VerbsAbi.ETIMEDOUT && errno != VerbsAbi.ENETUNREACH && errno != VerbsAbi.EHOSTUNREACH) {
            return Optional.empty();
        }
        return Optional.of(new DatException(
                ReturnType.INVALID_ADDRESS,
                Errno.failure(errno, "find a path from " + port + " to " + peer).getMessage()));
    }

    private DatException failure(int errno, String action, long address, long toPin) {
        DatException failure = Errno.failure(errno, action);
        if (errno == Errno.EAGAIN) {
            return shortage(failure, cgroup.remarkOnObjects());
        }
        if (errno == VerbsAbi.EINVAL && softRoce && toPin < TOO_LONG_TO_PIN) {
            // The arguments have been checked against the device's limits.
            return shortage(
                    failure, ", which is Soft-RoCE's error when it has reached its limit for this kind of object");
        }
        if (toPin == 0 || (errno != Errno.ENOMEM && errno != Errno.EPERM)) {
            return failure;
        }
        // The kernel gives EPERM for a limit of 0.
        return pinning.limit()
                .filter(limit -> errno == Errno.ENOMEM || limit.bytes() == 0)
                .map(limit -> shortage(
                        failure,
                        "; " + limit
                                + (limit.refuses(address, toPin)
                                        ? ". Raise the limit on locked memory with"
                                                + " 'ulimit -l unlimited' in a shell, LimitMEMLOCK=infinity"
                                                + " in a systemd unit, or '--ulimit memlock=-1' for Docker"
                                        : "")))
                .orElse(failure);
    }

    private static DatException shortage(DatException failure, String remark) {
        return new DatException(ReturnType.INSUFFICIENT_RESOURCES, failure.getMessage() + remark);
    }
}
