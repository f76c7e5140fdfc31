package org.jdapl.tests.support;

import java.util.Arrays;
import java.util.List;
import org.testng.ITestListener;
import org.testng.ITestResult;
import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlPackage;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Runs the tests of a package without Maven, with a line for each case and a last line of totals. */
public final class SuiteRunner implements ITestListener {
    private int passed;
    private int failed;
    private int skipped;

    private SuiteRunner() {}

    /** Runs the named classes of a main class's package, or all if none is named, and returns the exit status. */
    public static int run(Class<?> main, String... classes) {
        XmlSuite suite = new XmlSuite();
        suite.setName(main.getSimpleName());
        XmlTest test = new XmlTest(suite);
        test.setName(main.getSimpleName());
        String home = main.getPackageName();
        if (classes.length == 0) {
            test.setXmlPackages(List.of(new XmlPackage(home)));
        }
        for (String name : classes) {
            test.getXmlClasses().add(new XmlClass(home + "." + name));
        }
        SuiteRunner report = new SuiteRunner();
        TestNG runner = new TestNG(false);
        runner.setXmlSuites(List.of(suite));
        runner.addListener(report);
        runner.run();
        System.out.println(report.passed + " passed, " + report.failed + " failed"
                + (report.skipped == 0 ? "" : ", " + report.skipped + " skipped"));
        return runner.hasFailure() || report.passed == 0 ? 1 : 0;
    }

    @Override
    public synchronized void onTestSuccess(ITestResult result) {
        passed++;
        print("pass", result);
    }

    @Override
    public synchronized void onTestSkipped(ITestResult result) {
        skipped++;
        print("SKIP", result);
        System.out.println(result.getThrowable());
    }

    @Override
    public synchronized void onTestFailure(ITestResult result) {
        failed++;
        print("FAIL", result);
        result.getThrowable().printStackTrace(System.out);
    }

    private static void print(String verdict, ITestResult result) {
        System.out.printf(
                "%s %6d ms %s.%s%s%n",
                verdict,
                result.getEndMillis() - result.getStartMillis(),
                result.getTestClass().getRealClass().getSimpleName(),
                result.getName(),
                result.getParameters().length == 0 ? "" : Arrays.toString(result.getParameters()));
    }
}
