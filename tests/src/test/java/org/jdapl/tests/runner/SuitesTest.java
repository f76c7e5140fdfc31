package org.jdapl.tests.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.util.List;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Jvm;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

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
        String message = expectThrows(IllegalArgumentException.class, () -> Selection.parse(selection))
                .getMessage();
        assertTrue(message.contains(cause), message);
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
