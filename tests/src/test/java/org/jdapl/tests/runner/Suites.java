package org.jdapl.tests.runner;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdapl.tests.differential.Script;
import org.jdapl.tests.support.Entries;
import org.testng.TestNG;

/**
 * Runs tests without Maven, with a line for each case and a last line of totals. Each argument is a {@link Selection},
 * and they run one after another in this JVM. After {@code --check=KINDS} they are only checked for mistakes, as if the
 * entries were of those kinds. That needs no device.
 */
public final class Suites {
    private static final int USAGE_ERROR = 2;
    private static final String CHECK = "--check=";

    private Suites() {}

    public static void main(String[] arguments) {
        System.exit(run(arguments));
    }

    /** Returns the exit status. */
    private static int run(String[] arguments) {
        boolean checkOnly = arguments.length > 0 && arguments[0].startsWith(CHECK);
        Supplier<List<String>> kinds =
                checkOnly ? () -> List.of(arguments[0].substring(CHECK.length()).split(",")) : Entries::kinds;
        List<Selection> selections;
        try {
            selections = Stream.of(arguments)
                    .skip(checkOnly ? 1 : 0)
                    .map(text -> Selection.parse(text, kinds))
                    .toList();
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            return USAGE_ERROR;
        }
        return checkOnly ? 0 : run(selections);
    }

    private static int run(List<Selection> selections) {
        CaseReport report = new CaseReport();
        boolean succeeded = !selections.isEmpty();
        for (Selection selection : selections) {
            int before = report.completed();
            succeeded &= run(selection, report);
            if (report.hasGivenUp()) {
                System.out.println("The rest is skipped, since jdapl.test.maxFailures is reached.");
                break;
            }
            if (report.completed() == before) {
                System.out.println(
                        "FAIL: " + selection.text() + " selects no case that can run on these entries. Some cases run"
                                + " only on the first entry of each device, and random scripts only on other entries than "
                                + Script.REFERENCE + ".");
                succeeded = false;
            }
        }
        System.out.println(report.totals());
        return succeeded && !report.hasFailure() ? 0 : 1;
    }

    private static boolean run(Selection selection, CaseReport report) {
        TestNG runner = new TestNG(false);
        runner.setXmlSuites(List.of(selection.toXml()));
        runner.addListener(report);
        Entries.narrowTo(selection.kinds());
        runner.run();
        return !runner.hasFailure();
    }
}
