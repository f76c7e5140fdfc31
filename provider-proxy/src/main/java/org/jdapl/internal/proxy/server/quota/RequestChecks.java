package org.jdapl.internal.proxy.server.quota;

import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.QueuePairAddress;

/** Checks of a client's requests and posts, and the exceptions with which the proxy rejects them. */
public final class RequestChecks {
    private static final int MAX_LID = 0xffff;

    private RequestChecks() {}

    public static DatException invalid(String what) {
        return new DatException(ReturnType.INVALID_PARAMETER, "the proxy refuses the request: " + what);
    }

    public static void requireRange(String what, long value, long min, long max) {
        if (value < min || value > max) {
            throw invalid(what + " is " + value + ", but must be from " + min + " to " + max);
        }
    }

    public static void requireValid(QueuePairAddress address) {
        requireRange("a LID", address.port().lid(), 0, MAX_LID);
        if (!QueuePairAddress.isValid(address.number())) {
            throw invalid("no queue pair has the number " + address.number());
        }
    }

    /** Returns the exception for a post that jdapl's client never makes. Such a post ends the session. */
    public static DatException invalidPost(String what) {
        return new DatException(ReturnType.INVALID_PARAMETER, "the client posted " + what);
    }

    /**
     * Runs a step, and marks its failure as the proxy's, since the client may see quite different devices and limits.
     */
    public static <T> T inProxy(Supplier<T> step) {
        try {
            return step.get();
        } catch (DatException e) {
            throw new DatException(e.type(), "in the proxy, " + e.getMessage(), e);
        }
    }
}
