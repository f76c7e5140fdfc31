package org.jdapl.internal.common.os;

import java.util.stream.Stream;

/**
 * Knows which shared locks a thread holds, so that {@link Backoff} can refuse a sleep under one. Those are the spin
 * locks, the queue locks and the control locks of open adapters. Only {@code assert} statements call this class, so it
 * costs nothing unless the JVM runs with {@code -ea}.
 */
public final class HeldLocks {
    /** The value is an array, not a class of jdapl, so that an application's thread does not pin the class loader. */
    private static final ThreadLocal<int[]> COUNT = ThreadLocal.withInitial(() -> new int[1]);

    /** Replaced on each change, so that a check neither locks nor allocates. */
    private static volatile Object[] controlLocks = {};

    private HeldLocks() {}

    /** Records the control lock of an adapter that has opened. Always returns true. */
    public static synchronized boolean addControlLock(Object lock) {
        controlLocks = Stream.concat(Stream.of(controlLocks), Stream.of(lock)).toArray();
        return true;
    }

    /** Forgets the control lock of an adapter that has closed. Always returns true. */
    public static synchronized boolean removeControlLock(Object lock) {
        controlLocks = Stream.of(controlLocks).filter(other -> other != lock).toArray();
        return true;
    }

    /** Tells whether the current thread holds the control lock of no open adapter. */
    public static boolean noControlLock() {
        for (Object lock : controlLocks) {
            if (Thread.holdsLock(lock)) {
                return false;
            }
        }
        return true;
    }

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
