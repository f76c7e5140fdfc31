package org.jdapl.internal.common.cm;

import java.util.Objects;
import org.jdapl.dat.IaAddress;

/** Words for the reasons of connection events. */
public final class Reasons {
    private Reasons() {}

    /** Names the other side. */
    public static String peer(IaAddress address, long qualifier) {
        return address + " (qualifier " + qualifier + ")";
    }

    /** Words a failure for the end of a reason. */
    public static String describe(Exception failure) {
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }
}
