package org.jdapl.internal.common.concurrent;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Linux's {@code membarrier}: one thread runs a full fence on every thread of this process. The call costs
 * microseconds, and in return code that seldom meets another thread needs no fence of its own.
 */
public final class Membarrier {
    private static final long SYS_MEMBARRIER = NativeLibraries.isArm() ? 283 : 324;
    private static final long GLOBAL = 1;
    private static final long PRIVATE_EXPEDITED = 8;
    private static final long REGISTER_PRIVATE_EXPEDITED = 16;

    @GuardedBy("Membarrier.class")
    private static @Nullable Thread registrar;

    private static volatile boolean available;

    private Membarrier() {}

    /**
     * Registers this process with the kernel, once. That takes some milliseconds, so it runs on a thread of its own.
     */
    public static synchronized void prepare() {
        if (registrar == null) {
            Thread thread =
                    Threads.daemon("membarrier-set-up", () -> available = membarrier(REGISTER_PRIVATE_EXPEDITED));
            try {
                thread.start();
                registrar = thread;
            } catch (DatException noThread) {
                // Locks work without a bias, and the next open tries again.
            }
        }
    }

    /** Waits until the thread that {@link #prepare} started has ended. */
    public static synchronized void awaitPrepared() {
        if (registrar != null) {
            Threads.join(registrar);
        }
    }

    public static boolean isAvailable() {
        return available;
    }

    /** Runs the fence. {@link #isAvailable} must have been true at some time before. */
    public static void run() {
        if (!membarrier(PRIVATE_EXPEDITED)) {
            // A seccomp filter now forbids the call. Taking all stack traces stops every thread at a safepoint, which
            // is a fence too.
            available = false;
            Thread.getAllStackTraces();
        }
    }

    /**
     * Waits for an RCU grace period, after which every CPU has left the softirq or the spin lock that it was in. That
     * takes some milliseconds. Returns false if the kernel refuses, as under {@code nohz_full} or a seccomp filter.
     */
    public static boolean awaitKernelGracePeriod() {
        Backoff.assertMaySleep();
        return membarrier(GLOBAL);
    }

    private static boolean membarrier(long command) {
        return Libc.get().syscall(SYS_MEMBARRIER, command, 0, 0, 0) == 0;
    }
}
