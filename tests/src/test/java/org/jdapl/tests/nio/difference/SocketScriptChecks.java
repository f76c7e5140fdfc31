package org.jdapl.tests.nio.difference;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jdapl.tests.differential.Script;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Seeded random scripts give the same bytes, readiness and exceptions on our channels as on the JDK's. */
public final class SocketScriptChecks {
    @DataProvider
    public static Object[][] scripts() {
        return LongStream.of(Script.seeds())
                .boxed()
                .flatMap(seed -> Stream.of(SwitchPoint.values()).map(point -> new Object[] {point, seed}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "scripts")
    public void scriptRunsAsOnTheJdk(SwitchPoint point, long seed) {
        Outcomes reference = new SocketScript(point, seed, null).run(Route.JDK);
        Outcomes ours = new SocketScript(point, seed, reference).run(point.route());
        assertEquals(ours.lines(), reference.lines());
    }

    @Test(groups = Groups.SMOKE)
    public void switchInTheMiddleOfAWriteChangesNothing() {
        scriptRunsAsOnTheJdk(SwitchPoint.MID_WRITE, 0);
    }

    @Test
    public void differenceIsFound() {
        Outcomes other = new SocketScript(SwitchPoint.NEVER, 1, null).run(Route.JDK);
        AssertionError failure =
                expectThrows(AssertionError.class, () -> new SocketScript(SwitchPoint.NEVER, 2, other).run(Route.JDK));
        assertTrue(failure.getMessage().contains("JDK:  "), failure.getMessage());
    }

    /** The seeds are as many as give 64 connections, which the four default ones do outside the guest. */
    @Test
    public void scriptsReachEveryKindOfStepAndOutcome() {
        String all = LongStream.rangeClosed(1, (63 + SocketScript.CONNECTIONS) / SocketScript.CONNECTIONS)
                .mapToObj(seed -> new SocketScript(SwitchPoint.OFFSET_0, seed, null).run(Route.JDK))
                .flatMap(outcomes -> outcomes.lines().stream())
                .collect(Collectors.joining("\n"));
        List<String> missing = Stream.of(
                        "sent in 1 calls",
                        "sent, received",
                        "flood: full",
                        "read early: 0",
                        "read nothing: 0",
                        "write nothing: 0",
                        "read: -1",
                        "read the end: -1",
                        "read the end: SocketException",
                        "has met the reset: as documented",
                        "read with a timeout: SocketTimeoutException",
                        "write until it fails: ",
                        "write: ClosedChannelException",
                        "close: done",
                        "close while registered: done",
                        "close with unread data: done",
                        "close with unread data while registered: done",
                        "close with SO_LINGER 0: done",
                        "close with SO_LINGER 0 while registered: done",
                        "configureBlocking true: true",
                        "configureBlocking true: IllegalBlockingModeException",
                        "CancelledKeyException",
                        "interestOps 1: 1",
                        "client=0",
                        "client=1",
                        "client=4",
                        "client=5")
                .filter(line -> !all.contains(line))
                .toList();
        assertEquals(missing, List.of(), missing.toString());
    }
}
