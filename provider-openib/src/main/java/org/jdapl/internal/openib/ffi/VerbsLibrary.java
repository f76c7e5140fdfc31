package org.jdapl.internal.openib.ffi;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jspecify.annotations.Nullable;

/** Loads libibverbs, and helps to call it. */
public final class VerbsLibrary {
    private static @Nullable LibIbverbs library;

    private VerbsLibrary() {}

    public static synchronized LibIbverbs library() {
        if (library == null) {
            library = NativeLibraries.load(
                    LibIbverbs.class,
                    "libibverbs.so.1",
                    "install the packages libibverbs1 and ibverbs-providers (Debian, Ubuntu) or libibverbs (Red Hat, SUSE)");
            // Only this way of starting a process copies the address space, which before Linux 5.12 could part a
            // device from its pages. The guard costs each registration a system call.
            if ("fork".equalsIgnoreCase(System.getProperty("jdk.lang.Process.launchMechanism"))) {
                library.ibv_fork_init();
            }
        }
        return library;
    }

    /** Returns a zeroed struct, whose {@code array()} a function takes. */
    public static ByteBuffer struct(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    }

    /** Returns the pointer that the last call gave, or throws if it is null. */
    public static long created(long pointer, String action) {
        if (pointer == 0) {
            throw failure(Errno.last(), action);
        }
        return pointer;
    }

    /** Throws unless a function returned 0. Some return -1 and set errno, rather than return it. */
    public static void check(int result, String action) {
        if (result != 0) {
            throw failure(result < 0 ? Errno.last() : result, action);
        }
    }

    /** Tells whether reading an event failed because the device was removed. Its descriptors are then always ready. */
    public static boolean isGone(int errno) {
        return errno == Errno.EIO;
    }

    /** Whatever a device creates is pinned, so running out of memory usually means the locked-memory limit. */
    public static DatException failure(int errno, String action) {
        DatException failure = Errno.failure(errno, action);
        String limit = errno == Errno.ENOMEM || errno == Errno.EPERM ? lockedMemoryLimit() : null;
        if (limit == null) {
            return failure;
        }
        return new DatException(
                ReturnType.INSUFFICIENT_RESOURCES,
                failure.getMessage() + "; this process may lock " + limit
                        + " bytes in all. Raise that with 'ulimit -l unlimited' in a shell,"
                        + " LimitMEMLOCK=infinity in a systemd unit, or '--ulimit memlock=-1' for Docker");
    }

    /** Returns null if there is none. */
    private static @Nullable String lockedMemoryLimit() {
        try {
            Matcher limit = Pattern.compile("Max locked memory +(\\d+)")
                    .matcher(Files.readString(Path.of("/proc/self/limits")));
            return limit.find() ? limit.group(1) : null;
        } catch (IOException e) {
            return "an unknown number of";
        }
    }
}
