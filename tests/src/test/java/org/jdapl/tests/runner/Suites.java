package org.jdapl.tests.runner;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.tests.support.Entries;
import org.testng.TestNG;

/**
 * Runs tests without Maven, with a line for each case and a last line of totals. Each argument is a {@link Selection},
 * and they run one after another in this JVM.
 */
public final class Suites {
    private static final int USAGE_ERROR = 2;

    private Suites() {}

    public static void main(String[] arguments) {
        if (arguments.length == 0) {
            System.err.println("name the tests to run, such as conformance, faults or scm:ConnectTest");
            System.exit(USAGE_ERROR);
        }
        List<Selection> selections = new ArrayList<>();
        try {
            for (String argument : arguments) {
                selections.add(Selection.parse(argument));
            }
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(USAGE_ERROR);
        }
        CaseReport report = new CaseReport();
        boolean succeeded = true;
        for (Selection selection : selections) {
            succeeded &= run(selection, report);
        }
        System.out.println(report.totals());
        System.exit(succeeded ? 0 : 1);
    }

    private static boolean run(Selection selection, CaseReport report) {
        int before = report.completed();
        Entries.narrowTo(selection.kinds());
        TestNG runner = new TestNG(false);
        runner.setXmlSuites(List.of(selection.toXml()));
        runner.addListener(report);
        runner.run();
        if (report.completed() == before) {
            System.out.println("FAIL: " + selection.text() + " selects no case that can run on these entries");
            return false;
        }
        return !runner.hasFailure();
    }
}
