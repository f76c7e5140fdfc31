package org.jdapl.internal.common.core;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/** Checks of arguments that several objects take. */
final class Checks {
    /** A century, which no clock arithmetic overflows on. */
    private static final long FOREVER_SECONDS = 100 * 365 * 86_400L;

    private Checks() {}

    static long nanos(Duration timeout) {
        if (timeout.isNegative()) {
            throw invalid("the timeout " + timeout + " is negative");
        }
        return timeout.toSeconds() >= FOREVER_SECONDS ? TimeUnit.SECONDS.toNanos(FOREVER_SECONDS) : timeout.toNanos();
    }

    static void range(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw invalid(what + " is " + value + ", but must be from " + least + " to " + most);
        }
    }

    static long qualifier(long qualifier) {
        if (qualifier <= 0) {
            throw invalid("the connection qualifier is " + qualifier + ", but must be positive");
        }
        return qualifier;
    }

    /** Returns a copy, so that the caller may reuse its array. */
    static byte[] privateData(byte[] data, Adapter adapter) {
        int most = adapter.attributes.maxPrivateDataSize();
        if (data.length > most) {
            throw invalid(data.length + " bytes of private data are more than the " + most
                    + " that this provider carries; send the rest once connected");
        }
        return data.clone();
    }

    static DatException invalid(String message) {
        return new DatException(ReturnType.INVALID_PARAMETER, message);
    }
}
