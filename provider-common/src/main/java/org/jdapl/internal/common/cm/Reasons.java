package org.jdapl.internal.common.cm;

import java.util.Objects;
import org.jdapl.dat.IaAddress;

/** Builds parts of the reason text of connection events. */
public final class Reasons {
    /** The advice that ends a reason when the two sides use different CMs. */
    public static final String SAME_MANAGER =
            "; both sides need the same connection manager, so open the same kind of dat.conf entry on both";

    private Reasons() {}

    /** Returns a peer's name. */
    public static String peer(IaAddress address, long qualifier) {
        return address + " (qualifier " + qualifier + ")";
    }

    /**
     * Says that a listener uses another CM than the one of the given name, going by the fabric address of its adapter.
     */
    public static String otherManager(String peerName, IaAddress listener, String ownName) {
        return "the listener at " + peerName + " does not use the " + ownName + " provider, but " + managerOf(listener)
                + SAME_MANAGER;
    }

    /** Returns the name of the CM whose adapters have fabric addresses of this form. */
    public static String managerOf(IaAddress adapter) {
        return CmAddress.providerTagOf(adapter) == 0 ? "UCM" : "MCM";
    }

    /** Returns an exception's message, or its class name if it has no message. */
    public static String describe(Exception failure) {
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }
}
