package org.jdapl.frameworks.netty.suite;

import java.util.concurrent.TimeUnit;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Prints a line for each case, in the form that tests/run reads. */
final class CasePrinter implements TestExecutionListener {
    private long start;

    @Override
    public void executionStarted(TestIdentifier test) {
        start = System.nanoTime();
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        print("SKIP", 0, name(test) + ": " + reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        switch (result.getStatus()) {
            case SUCCESSFUL -> {
                if (test.isTest()) {
                    print("pass", millis, name(test));
                }
            }
            case ABORTED ->
                print(
                        "SKIP",
                        millis,
                        name(test) + ": " + result.getThrowable().orElseThrow().getMessage());
            case FAILED -> {
                print("FAIL", millis, name(test));
                result.getThrowable().ifPresent(cause -> cause.printStackTrace(System.out));
            }
        }
    }

    private static void print(String outcome, long millis, String text) {
        System.out.printf("%s %6d ms %s%n", outcome, millis, text);
    }

    private static String name(TestIdentifier test) {
        if (!(test.getSource().orElse(null) instanceof MethodSource method)) {
            return test.getDisplayName();
        }
        // The legacy name ends with the index of a parameterized case.
        return method.getJavaClass().getSimpleName() + "."
                + test.getLegacyReportingName().replaceAll("\\(.*\\)", "");
    }
}
