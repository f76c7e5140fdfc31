package org.jdapl.tests.support;

import org.jdapl.dat.Capability;
import org.testng.SkipException;

/** Ties cases to what an adapter declares. */
public final class Capabilities {
    private Capabilities() {}

    /** Skips the case if the side's adapter declares that it lacks one of the capabilities. */
    public static void require(Side side, Capability... needed) {
        for (Capability capability : needed) {
            if (!side.adapter().attributes().supports(capability)) {
                throw new SkipException(side.adapter().name() + " declares no capability for " + capability);
            }
        }
    }
}
