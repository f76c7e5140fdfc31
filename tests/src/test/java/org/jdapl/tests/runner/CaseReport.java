package org.jdapl.tests.runner;

import java.util.Arrays;
import org.testng.IConfigurationListener;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ITestListener;
import org.testng.ITestResult;
import org.testng.SkipException;

/** Prints a line for each case, from which {@code tests/run} adds up the slowest classes. */
public final class CaseReport implements ITestListener, IConfigurationListener, IInvokedMethodListener {
    /** A case that fails may first wait for a minute, so a fault that fails most of them would take hours to report. */
    private static final int MAX_FAILURES = Integer.getInteger("jdapl.test.maxFailures", Integer.MAX_VALUE);

    private int passed;
    private int failed;
    private int skipped;

    /** Returns how many cases have passed or failed. */
    synchronized int completed() {
        return passed + failed;
    }

    synchronized boolean hasFailure() {
        return failed > 0;
    }

    synchronized boolean hasGivenUp() {
        return hasFailure() && failed >= MAX_FAILURES;
    }

    synchronized String totals() {
        return passed + " passed, " + failed + " failed" + (skipped == 0 ? "" : ", " + skipped + " skipped");
    }

    @Override
    public synchronized void beforeInvocation(IInvokedMethod method, ITestResult result) {
        if (method.isTestMethod() && hasGivenUp()) {
            throw new SkipException(failed + " cases have failed already");
        }
    }

    @Override
    public synchronized void onTestSuccess(ITestResult result) {
        passed++;
        print("pass", result, "");
    }

    /** TestNG also skips a case whose data provider or set-up has thrown. Only a case that asks for it may be skipped. */
    @Override
    public synchronized void onTestSkipped(ITestResult result) {
        if (result.getThrowable() instanceof SkipException reason) {
            skipped++;
            print("SKIP", result, ": " + reason.getMessage());
        } else {
            onTestFailure(result);
        }
    }

    @Override
    public synchronized void onTestFailure(ITestResult result) {
        failed++;
        print("FAIL", result, "");
        if (result.getThrowable() != null) {
            result.getThrowable().printStackTrace(System.out);
        }
    }

    @Override
    public void onConfigurationFailure(ITestResult result) {
        onTestFailure(result);
    }

    private void print(String outcome, ITestResult result, String reason) {
        System.out.printf(
                "%s %6d ms %s.%s%s%s%n",
                outcome,
                result.getEndMillis() - result.getStartMillis(),
                result.getTestClass().getRealClass().getSimpleName(),
                result.getName(),
                result.getParameters().length == 0
                        ? ""
                        : Arrays.toString(result.getParameters()).replace('\n', ' '),
                reason);
    }
}
