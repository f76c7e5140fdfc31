package org.jdapl.tests.interop;

import org.jdapl.tests.support.SuiteRunner;

/**
 * Runs the tests that need a verbs device and C DAPL. Arguments, if any, are the classes to run, such as
 * {@code DtestInterop}. Their names keep Surefire from running them.
 *
 * <p>{@code DAT_OVERRIDE} names the registry file, for C too. The properties {@code jdapl.test.scm}, {@code .cma},
 * {@code .ucm} and {@code .mcm} name its entries, and {@code jdapl.test.cpeer} the compiled {@code dat-peer.c}
 * ({@code tests/target/dat-peer}).
 */
public final class Interop {
    private Interop() {}

    public static void main(String[] classes) {
        System.exit(SuiteRunner.run(Interop.class, classes));
    }
}
