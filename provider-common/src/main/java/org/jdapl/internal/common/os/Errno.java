package org.jdapl.internal.common.os;

import jnr.ffi.LastError;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/** Linux's error numbers, and the one place that turns them into exceptions. */
public final class Errno {
    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int EINTR = 4;
    public static final int EIO = 5;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EFAULT = 14;
    public static final int ENODEV = 19;
    public static final int ENFILE = 23;
    public static final int EMFILE = 24;
    public static final int EPIPE = 32;
    public static final int EADDRINUSE = 98;
    public static final int ECONNRESET = 104;
    public static final int ECONNREFUSED = 111;

    private static final int ENOTDIR = 20;
    private static final int EISDIR = 21;
    private static final int EINVAL = 22;
    private static final int ENOSPC = 28;
    private static final int EROFS = 30;
    private static final int ENOBUFS = 105;

    private Errno() {}

    /** Returns the error of this thread's last native call. */
    public static int last() {
        return LastError.getLastError(jnr.ffi.Runtime.getSystemRuntime());
    }

    /** Returns the result of the last call, or throws if it is negative. */
    public static int check(int result, String action) {
        if (result < 0) {
            throw failure(last(), action);
        }
        return result;
    }

    /**
     * Describes a failed call.
     *
     * @param action completes "cannot ..."
     */
    public static DatException failure(int errno, String action) {
        ReturnType type =
                switch (errno) {
                    case ENOMEM, ENFILE, EMFILE, ENOSPC, ENOBUFS, EAGAIN -> ReturnType.INSUFFICIENT_RESOURCES;
                    case EPERM, EACCES, EROFS -> ReturnType.PRIVILEGES_VIOLATION;
                    case ENOENT, ENODEV, ENOTDIR, EISDIR, EINVAL -> ReturnType.INVALID_PARAMETER;
                    case EADDRINUSE -> ReturnType.CONN_QUAL_IN_USE;
                    default -> ReturnType.INTERNAL_ERROR;
                };
        String remedy = errno == EMFILE ? "; raise the limit with ulimit -n" : "";
        return new DatException(type, "cannot " + action + ": " + Libc.get().strerror(errno) + remedy);
    }
}
