package org.jdapl.internal.common.os;

import com.kenai.jffi.LastError;
import java.util.Set;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/** Linux's error numbers, and the one place that turns them into exceptions. */
public final class Errno {
    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int EINTR = 4;
    public static final int EIO = 5;
    public static final int EBADF = 9;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EFAULT = 14;
    public static final int ENODEV = 19;
    public static final int ENFILE = 23;
    public static final int EMFILE = 24;
    public static final int ENOSPC = 28;
    public static final int EPIPE = 32;
    public static final int EADDRINUSE = 98;
    public static final int ECONNRESET = 104;
    public static final int ECONNREFUSED = 111;

    private static final int ENOTDIR = 20;
    private static final int EISDIR = 21;
    private static final int EINVAL = 22;

    private static final int EROFS = 30;
    private static final int ENOLCK = 37;
    private static final int ENOSYS = 38;
    private static final int EOPNOTSUPP = 95;
    private static final int ENOBUFS = 105;
    private static final int ETOOMANYREFS = 109;
    private static final int EDQUOT = 122;

    private static final Set<Integer> SHORTAGES =
            Set.of(EAGAIN, ENOMEM, ENFILE, EMFILE, ENOSPC, ENOLCK, ENOBUFS, ETOOMANYREFS, EDQUOT);

    private Errno() {}

    /** Returns the error of this thread's last native call. */
    public static int last() {
        return LastError.getInstance().get();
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
        return new DatException(
                typeOf(errno), "cannot " + action + ": " + Libc.get().strerror(errno) + remedy(errno));
    }

    public static ReturnType typeOf(int errno) {
        return switch (errno) {
            case EPERM, EACCES, EROFS -> ReturnType.PRIVILEGES_VIOLATION;
            case ENOENT, ENODEV, ENOTDIR, EISDIR, EINVAL -> ReturnType.INVALID_PARAMETER;
            case ENOSYS, EOPNOTSUPP -> ReturnType.MODEL_NOT_SUPPORTED;
            case EADDRINUSE -> ReturnType.CONN_QUAL_IN_USE;
            default -> isShortage(errno) ? ReturnType.INSUFFICIENT_RESOURCES : ReturnType.INTERNAL_ERROR;
        };
    }

    /**
     * Describes a failed call of the JDK, which reports a shortage only as the C library's text in a message.
     *
     * @param otherwise the type of the failure if it is no shortage
     */
    public static DatException failure(Throwable cause, String action, ReturnType otherwise) {
        for (Throwable each = cause; each != null; each = each.getCause()) {
            for (int errno : SHORTAGES) {
                if (String.valueOf(each.getMessage()).contains(Libc.get().strerror(errno))) {
                    return new DatException(
                            ReturnType.INSUFFICIENT_RESOURCES,
                            failure(errno, action).getMessage(),
                            cause);
                }
            }
        }
        return new DatException(otherwise, "cannot " + action + ": " + cause, cause);
    }

    /** Tells whether an error means that something has run out, so that the same call may succeed later. */
    public static boolean isShortage(int errno) {
        return SHORTAGES.contains(errno);
    }

    private static String remedy(int errno) {
        return switch (errno) {
            case EMFILE -> "; raise the limit with ulimit -n";
            case ENFILE -> "; raise the limit fs.file-max";
            case ETOOMANYREFS ->
                "; this user has more descriptors in transit through Unix sockets than ulimit -n allows";
            default -> "";
        };
    }
}
