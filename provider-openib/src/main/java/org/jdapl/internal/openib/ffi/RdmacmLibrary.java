package org.jdapl.internal.openib.ffi;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jspecify.annotations.Nullable;

/** Loads librdmacm, and wraps the call that creates its ids. */
public final class RdmacmLibrary {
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

    /** Returns a new {@code rdma_cm_id}, in the port space that C DAPL uses. */
    public static long createId(long channel) {
        long[] id = {0};
        Errno.check(get().rdma_create_id(channel, id, 0, RdmacmAbi.RDMA_PS_TCP), "create an rdma_cm id");
        return id[0];
    }
}
