package org.jdapl.internal.openib.ffi;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.jdapl.internal.common.os.CFunction;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jspecify.annotations.Nullable;

/** Loads libibverbs, and turns the results of its functions into exceptions. */
public final class VerbsLibrary {
    private static final String FILE = "libibverbs.so.1";

    @GuardedBy("VerbsLibrary.class")
    private static @Nullable LibIbverbs library;

    private VerbsLibrary() {}

    public static synchronized LibIbverbs get() {
        if (library == null) {
            library = NativeLibraries.load(
                    LibIbverbs.class,
                    FILE,
                    "install the packages libibverbs1 and ibverbs-providers (Debian, Ubuntu) or libibverbs (Red Hat, SUSE)");
            // Only this launch mechanism copies the address space. Before Linux 5.12, copy-on-write could then leave
            // the device with the child's pages. The protection costs each registration a system call.
            if ("fork".equalsIgnoreCase(System.getProperty("jdk.lang.Process.launchMechanism"))) {
                library.ibv_fork_init();
            }
        }
        return library;
    }

    /**
     * Returns {@code ibv_reg_dmabuf_mr}, which the library has since release 34. {@link LibIbverbs} cannot have it, because
     * it has six arguments.
     */
    public static Optional<CFunction> regDmabufMr() {
        return CFunction.find(FILE, "ibv_reg_dmabuf_mr");
    }

    /** Returns a zeroed struct. Pass its {@code array()} to a C function. */
    public static ByteBuffer struct(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    }

    /**
     * Throws unless a function returned 0. Most functions return the error number, but some return -1 and set errno.
     */
    public static void check(int result, String action) {
        if (result != 0) {
            throw Errno.failure(result < 0 ? Errno.last() : result, action);
        }
    }

    /** Tells whether reading an event failed because the device was removed. Its descriptors are then always ready. */
    public static boolean isDeviceRemoved(int errno) {
        return errno == Errno.EIO;
    }
}
