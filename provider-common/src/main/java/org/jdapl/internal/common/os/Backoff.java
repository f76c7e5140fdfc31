package org.jdapl.internal.common.os;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * The way in which the providers sleep. Other threads spin while they wait for a queue lock, and timers wait for the
 * control lock. So a thread that holds either must not sleep, and each method here asserts that.
 */
public final class Backoff {
    private static final long FIRST_PARK_NANOS = TimeUnit.MICROSECONDS.toNanos(20);
    private static final long LONGEST_PARK_NANOS = TimeUnit.MICROSECONDS.toNanos(320);

    private Backoff() {}

    /** Call this before a wait of any other kind, such as one on a futex, a monitor or a descriptor. */
    public static void assertMaySleep() {
        assert HeldLocks.none() : "a thread must not sleep while it holds a queue lock or a spin lock";
        assert HeldLocks.noControlLock() : "a thread must not sleep while it holds a control lock";
    }

    /** Parks the current thread for at most the given time. An unpark or an interrupt ends the sleep early. */
    public static void park(long nanos) {
        assertMaySleep();
        LockSupport.parkNanos(nanos);
    }

    /** Parks like {@link #park(long)}, and names the object that a thread dump shows as the cause. */
    public static void park(Object blocker, long nanos) {
        assertMaySleep();
        LockSupport.parkNanos(blocker, nanos);
    }

    /**
     * Polls a condition with exponential back-off until it holds or the timeout has passed. An interrupt does not end
     * the wait, and the thread is still interrupted afterwards.
     *
     * @return whether the condition held
     */
    public static boolean until(BooleanSupplier condition, long timeoutNanos) {
        // Asserted even if there turns out to be no sleep, so that a test need not lose a race to find the fault.
        assertMaySleep();
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            for (long nanos = FIRST_PARK_NANOS;
                    !condition.getAsBoolean();
                    nanos = Math.min(2 * nanos, LONGEST_PARK_NANOS)) {
                if (System.nanoTime() - start >= timeoutNanos) {
                    return false;
                }
                park(nanos);
                // A thread that stayed interrupted would spin instead of parking.
                interrupted |= Thread.interrupted();
            }
            return true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
