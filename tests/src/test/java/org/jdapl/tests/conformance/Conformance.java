package org.jdapl.tests.conformance;

import org.jdapl.tests.support.SuiteRunner;

/**
 * Runs the conformance suite without Maven, with a line for each case. Arguments, if any, are the classes to run, such
 * as {@code ConnectTest}. The property {@code jdapl.test.entries} lists the registry entries, with commas between them.
 */
public final class Conformance {
    private Conformance() {}

    public static void main(String[] classes) {
        System.exit(SuiteRunner.run(Conformance.class, classes));
    }
}
