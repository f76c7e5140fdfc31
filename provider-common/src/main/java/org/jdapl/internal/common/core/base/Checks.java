package org.jdapl.internal.common.core.base;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/** Checks of arguments that several objects take. */
public final class Checks {
    /** Timeouts are capped at a century, so that arithmetic on the clock cannot overflow. */
    private static final long FOREVER_SECONDS = 100 * 365 * 86_400L;

    private Checks() {}

    public static long nanos(Duration timeout) {
        return nanos("the timeout", timeout);
    }

    public static long nanos(String what, Duration time) {
        if (time.isNegative()) {
            throw invalid(what + " " + time + " is negative");
        }
        return time.toSeconds() >= FOREVER_SECONDS ? TimeUnit.SECONDS.toNanos(FOREVER_SECONDS) : time.toNanos();
    }

    public static void range(String what, long value, long min, long max) {
        if (value < min || value > max) {
            throw invalid(what + " is " + value + ", but must be from " + min + " to " + max);
        }
    }

    public static long qualifier(long qualifier) {
        if (qualifier <= 0) {
            throw invalid("the connection qualifier is " + qualifier + ", but must be positive");
        }
        return qualifier;
    }

    /** Returns a copy, so that the caller may reuse its array. */
    public static byte[] privateData(byte[] data, AdapterAttributes attributes) {
        int max = attributes.maxPrivateDataSize();
        if (data.length > max) {
            throw invalid(data.length + " bytes of private data are more than the " + max
                    + " that this provider carries; send the rest once connected");
        }
        return data.clone();
    }

    public static DatException invalid(String message) {
        return new DatException(ReturnType.INVALID_PARAMETER, message);
    }
}
