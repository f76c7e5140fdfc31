package org.jdapl.internal.common.cm;

import java.io.IOException;
import java.net.ConnectException;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Libc;

/**
 * Tells apart the errors of the JDK's sockets. The JDK has one exception for several error numbers, and its message
 * holds the C library's text in the language of the locale.
 */
public final class SocketErrors {
    public static final int EADDRNOTAVAIL = 99;

    private static final int ETIMEDOUT = 110;

    private SocketErrors() {}

    public static boolean is(IOException failure, int errno) {
        return Reasons.describe(failure).startsWith(Libc.get().strerror(errno));
    }

    /** Tells whether a connect was refused. The JDK throws the same exception for a timeout. */
    public static boolean isRefusal(IOException failure) {
        return failure instanceof ConnectException && !is(failure, ETIMEDOUT);
    }

    /** Tells whether the process or the kernel has run out of descriptors, memory or the like. */
    public static boolean isShortage(IOException failure) {
        return failure(failure, "").type() == ReturnType.INSUFFICIENT_RESOURCES;
    }

    /**
     * Describes a failed call.
     *
     * @param action completes "cannot ..."
     */
    public static DatException failure(IOException failure, String action) {
        boolean denied = is(failure, Errno.EACCES) || is(failure, Errno.EPERM);
        return Errno.failure(failure, action, denied ? ReturnType.PRIVILEGES_VIOLATION : ReturnType.INTERNAL_ERROR);
    }
}
