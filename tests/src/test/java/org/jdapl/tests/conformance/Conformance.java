package org.jdapl.tests.conformance;

import java.util.Arrays;
import java.util.List;
import org.testng.ITestListener;
import org.testng.ITestResult;
import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlPackage;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/**
 * Runs the conformance suite without Maven, with a line for each case. Arguments, if any, are the classes to run, such
 * as {@code ConnectTest}. The property {@code jdapl.test.entries} lists the registry entries, with commas between them.
 */
public final class Conformance implements ITestListener {
    private int passed;

    private Conformance() {}

    public static void main(String[] classes) {
        XmlSuite suite = new XmlSuite();
        suite.setName("conformance");
        XmlTest test = new XmlTest(suite);
        test.setName("conformance");
        String home = Conformance.class.getPackageName();
        if (classes.length == 0) {
            test.setXmlPackages(List.of(new XmlPackage(home)));
        }
        for (String name : classes) {
            test.getXmlClasses().add(new XmlClass(home + "." + name));
        }
        Conformance report = new Conformance();
        TestNG runner = new TestNG(false);
        runner.setXmlSuites(List.of(suite));
        runner.addListener(report);
        runner.run();
        System.exit(runner.hasFailure() || report.passed == 0 ? 1 : 0);
    }

    @Override
    public void onTestSuccess(ITestResult result) {
        passed++;
        print("pass", result);
    }

    @Override
    public void onTestSkipped(ITestResult result) {
        print("SKIP", result);
        System.out.println(result.getThrowable());
    }

    @Override
    public void onTestFailure(ITestResult result) {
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
