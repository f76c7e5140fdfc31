package org.jdapl.internal.proxy.server.quota;

import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.QueuePairAddress;

/** The checks and the words with which the proxy turns down what a client asks or posts. */
public final class RequestChecks {
    private static final int MAX_LID = 0xffff;

    private RequestChecks() {}

    public static DatException invalid(String what) {
        return new DatException(ReturnType.INVALID_PARAMETER, "the proxy refuses the request: " + what);
    }

    public static void requireRange(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw invalid(what + " is " + value + ", and not from " + least + " to " + most);
        }
    }

    public static void requireValid(QueuePairAddress address) {
        requireRange("a LID", address.port().lid(), 0, MAX_LID);
        if (!QueuePairAddress.isValid(address.number())) {
            throw invalid("no queue pair has the number " + address.number());
        }
    }

    /** Describes a post that no client of ours makes. */
    public static DatException forbidden(String what) {
        return new DatException(ReturnType.INVALID_PARAMETER, "it posted " + what);
    }

    /** Says in a failure that it is the proxy's, since the client's machine may look quite different. */
    public static <T> T inProxy(Supplier<T> step) {
        try {
            return step.get();
        } catch (DatException e) {
            throw new DatException(e.type(), "in the proxy, " + e.getMessage(), e);
        }
    }
}
