package org.jdapl.tests.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.util.List;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Jvm;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import org.testng.xml.XmlSuite;

/** A run that tests less than it was asked to must not pass. */
public final class SuitesTest {
    @DataProvider
    public static Object[][] mistakes() {
        return new Object[][] {
            {"ConectTest", "'ConectTest' is neither"},
            {"ConnectTest.acept", "'acept' is not among its methods"},
            {"conformance.smok", "[cm, smoke]"},
            {"cma:ConnectTest", "[mcm, scm, ucm]"},
            {"scm:DtestInterop", "choose their own entries"}
        };
    }

    @Test(dataProvider = "mistakes")
    public void mistakeIsNamed(String selection, String cause) {
        String message = expectThrows(IllegalArgumentException.class, () -> Selection.parse(selection, Entries::kinds))
                .getMessage();
        assertTrue(message.contains(cause), message);
    }

    @Test
    public void caseOfAGroupIsNamedWithItsEntry() {
        XmlSuite suite = Selection.parse("conformance.smoke", Entries::kinds).toXml();
        suite.getTests().get(0).getXmlClasses().removeIf(type -> !type.getName().endsWith(".SuppressTest"));
        TestListenerAdapter results = new TestListenerAdapter();
        TestNG runner = new TestNG(false);
        runner.setXmlSuites(List.of(suite));
        runner.addListener(results);
        runner.run();
        List<String> names =
                results.getPassedTests().stream().map(ITestResult::getName).toList();
        assertTrue(names.contains("suppressedDatagramsNeverUseUpTheQueue[ofa-v2-scif0-u]"), names.toString());
    }

    @DataProvider
    public static Object[][] emptyRuns() {
        return new Object[][] {
            {"-Djdapl.test.seeds=1", "ucm:MessageTest", "ucm:MessageTest selects no case"},
            {"-Djdapl.test.seeds=x", "RandomScriptTest", "1 passed, 1 failed"}
        };
    }

    @Test(dataProvider = "emptyRuns")
    public void selectionThatRunsNoCaseFailsThoughAnotherPasses(String flag, String selection, String report)
            throws IOException, InterruptedException {
        ProcessBuilder command = Jvm.command(Suites.class.getName()).redirectErrorStream(true);
        command.command().add(1, flag);
        command.command().addAll(List.of(selection, "mcm:SharedSlotTest.resizeAddsSlots"));
        Process run = command.start();
        try {
            String out = new String(
                    Background.call(run.getInputStream()::readAllBytes).result(), UTF_8);
            assertEquals(run.waitFor(), 1, out);
            assertTrue(out.contains(report), out);
        } finally {
            run.destroyForcibly();
        }
    }
}
