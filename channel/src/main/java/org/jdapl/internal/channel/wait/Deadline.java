package org.jdapl.internal.channel.wait;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Deadlines as values of {@link System#nanoTime}, so that a wait allocates nothing. */
public final class Deadline {
    /** About 146 years, which no subtraction overflows. */
    public static final long FOREVER_NANOS = Long.MAX_VALUE / 2;

    private Deadline() {}

    /** Refuses a negative timeout. */
    public static void check(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("a timeout cannot be negative, but is " + timeout);
        }
    }

    public static long nanosOf(Duration timeout) {
        check(timeout);
        return Math.min(FOREVER_NANOS, TimeUnit.NANOSECONDS.convert(timeout));
    }

    public static long after(Duration timeout) {
        return System.nanoTime() + nanosOf(timeout);
    }

    /** Returns the nanoseconds until a deadline, which are negative once it has passed. */
    public static long left(long deadline) {
        return deadline - System.nanoTime();
    }
}
