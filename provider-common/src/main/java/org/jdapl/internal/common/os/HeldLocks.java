package org.jdapl.internal.common.os;

/**
 * Counts the spin locks and queue locks that each thread holds, so that {@link Backoff} can refuse a sleep under one.
 * Only {@code assert} statements call this class, so it costs nothing unless the JVM runs with {@code -ea}.
 */
public final class HeldLocks {
    /** The value is an array, not a class of jdapl, so that an application's thread does not pin the class loader. */
    private static final ThreadLocal<int[]> COUNT = ThreadLocal.withInitial(() -> new int[1]);

    private HeldLocks() {}

    /** Records that the current thread has acquired a lock. Always returns true. */
    public static boolean acquired() {
        COUNT.get()[0]++;
        return true;
    }

    /** Records that the current thread is releasing a lock. Returns false if the thread held none. */
    public static boolean released() {
        return COUNT.get()[0]-- > 0;
    }

    /** Tells whether the current thread holds no spin lock and no queue lock. */
    public static boolean none() {
        return COUNT.get()[0] == 0;
    }
}
