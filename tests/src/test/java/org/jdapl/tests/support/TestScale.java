package org.jdapl.tests.support;

import java.util.Locale;

/** How long the tests of faults run, from the property {@code jdapl.test.scale}. */
public enum TestScale {
    EMULATED,
    QUICK,
    SOAK;

    public static final TestScale CHOSEN =
            valueOf(System.getProperty("jdapl.test.scale", "quick").toUpperCase(Locale.ROOT));

    public static int of(int emulated, int quick, int soak) {
        return switch (CHOSEN) {
            case EMULATED -> emulated;
            case QUICK -> quick;
            case SOAK -> soak;
        };
    }
}
