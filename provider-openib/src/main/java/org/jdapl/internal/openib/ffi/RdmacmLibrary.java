package org.jdapl.internal.openib.ffi;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jspecify.annotations.Nullable;

/** Loads librdmacm, and wraps the calls that create its objects. */
public final class RdmacmLibrary {
    private static final String NODE = "/dev/infiniband/rdma_cm";

    @GuardedBy("RdmacmLibrary.class")
    private static @Nullable LibRdmacm library;

    private RdmacmLibrary() {}

    public static synchronized LibRdmacm get() {
        if (library == null) {
            library = NativeLibraries.load(
                    LibRdmacm.class,
                    "librdmacm.so.1",
                    "install the package librdmacm1 (Debian, Ubuntu, SUSE) or librdmacm (Red Hat)");
        }
        return library;
    }

    /** Returns a new {@code rdma_event_channel}. */
    public static long createChannel() {
        long channel = get().rdma_create_event_channel();
        if (channel != 0) {
            return channel;
        }
        int reported = Errno.last();
        // If the library may not open the node, it tries another path and reports that path as missing.
        int errno = reported == Errno.ENOENT && Files.exists(Path.of(NODE)) ? Errno.EACCES : reported;
        DatException failure = Errno.failure(errno, "open " + NODE);
        throw switch (errno) {
            case Errno.ENOENT, Errno.ENODEV ->
                new DatException(
                        ReturnType.PROVIDER_NOT_FOUND,
                        failure.getMessage() + "; load its kernel module with 'modprobe rdma_ucm' (for Docker, add"
                                + " '--device /dev/infiniband'), or use an scm entry, which does without it");
            case Errno.EACCES, Errno.EPERM ->
                new DatException(
                        ReturnType.PRIVILEGES_VIOLATION,
                        failure.getMessage() + "; this user needs to read and write it");
            default -> failure;
        };
    }

    /** Returns a new {@code rdma_cm_id}, in the port space that C DAPL uses. */
    public static long createId(long channel) {
        long[] id = {0};
        Errno.check(get().rdma_create_id(channel, id, 0, RdmacmAbi.RDMA_PS_TCP), "create an rdma_cm id");
        return id[0];
    }

    /** Returns a {@code struct sockaddr_in}. */
    public static byte[] socketAddress(IaAddress host, int port) {
        return VerbsLibrary.struct(RdmacmAbi.SockaddrIn.SIZE)
                .putShort(RdmacmAbi.SockaddrIn.SIN_FAMILY, (short) RdmacmAbi.AF_INET)
                .put(RdmacmAbi.SockaddrIn.SIN_ADDR, host.host().getAddress())
                .order(ByteOrder.BIG_ENDIAN)
                .putShort(RdmacmAbi.SockaddrIn.SIN_PORT, (short) port)
                .array();
    }
}
