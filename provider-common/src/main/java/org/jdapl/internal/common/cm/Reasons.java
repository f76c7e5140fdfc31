package org.jdapl.internal.common.cm;

import java.util.Objects;
import org.jdapl.dat.IaAddress;

/** Builds parts of the reason text of connection events. */
public final class Reasons {
    private Reasons() {}

    /** Returns a peer's name. */
    public static String peer(IaAddress address, long qualifier) {
        return address + " (qualifier " + qualifier + ")";
    }

    /** Returns an exception's message, or its class name if it has no message. */
    public static String describe(Exception failure) {
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }
}
