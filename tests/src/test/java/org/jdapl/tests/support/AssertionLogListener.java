package org.jdapl.tests.support;

import org.testng.IExecutionListener;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ITestResult;

/** Fails a case during which the {@link AssertionLog} has grown. TestNG finds this listener as a service. */
public final class AssertionLogListener implements IExecutionListener, IInvokedMethodListener {
    @Override
    public void onExecutionStart() {
        AssertionLog.open();
    }

    @Override
    public void afterInvocation(IInvokedMethod method, ITestResult result) {
        // A failed set-up method would make TestNG skip the later cases, so the next case takes its records.
        String records = method.isTestMethod() ? AssertionLog.take() : "";
        if (!records.isEmpty()) {
            result.setThrowable(new AssertionError(
                    "an assertion failed on a background thread:\n" + records, result.getThrowable()));
            result.setStatus(ITestResult.FAILURE);
        }
    }

    /** Reports what was recorded after the last case. */
    @Override
    public void onExecutionFinish() {
        String records = AssertionLog.take();
        if (!records.isEmpty()) {
            throw new AssertionError("an assertion failed on a background thread after the last case:\n" + records);
        }
    }
}
