package org.jdapl.internal.common.concurrent;

import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * A full fence on every thread of this process, run by one of them. It costs microseconds, and lets code that seldom meets
 * another thread do without a fence of its own.
 */
public final class Membarrier {
    private static final long SYS_MEMBARRIER = NativeLibraries.isArm() ? 283 : 324;
    private static final long PRIVATE_EXPEDITED = 8;
    private static final long REGISTER_PRIVATE_EXPEDITED = 16;

    private static @Nullable Thread registrar;
    private static volatile boolean available;

    private Membarrier() {}

    /** Asks the kernel for it, once. That takes some milliseconds, so a thread of its own waits for the answer. */
    public static synchronized void prepare() {
        if (registrar == null) {
            registrar = Threads.daemon("fence-set-up", () -> available = membarrier(REGISTER_PRIVATE_EXPEDITED));
            registrar.start();
        }
    }

    /** Waits until that thread has ended. */
    public static synchronized void awaitPrepared() {
        if (registrar != null) {
            Threads.join(registrar);
        }
    }

    public static boolean isAvailable() {
        return available;
    }

    /** Runs it, given that it has been available. */
    public static void run() {
        if (!membarrier(PRIVATE_EXPEDITED)) {
            // A filter has come to forbid the call. This stops every thread at a safepoint, which is a fence too.
            available = false;
            Thread.getAllStackTraces();
        }
    }

    private static boolean membarrier(long command) {
        return Libc.get().syscall(SYS_MEMBARRIER, command, 0, 0, 0) == 0;
    }
}
