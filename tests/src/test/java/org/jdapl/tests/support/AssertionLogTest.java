package org.jdapl.tests.support;

import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.dat.NotificationObject;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Shows that an assertion which fails on a background thread fails the case, in whichever JVM that thread runs. */
public final class AssertionLogTest {
    private static final String ENTRY = "ofa-v2-scif0-m";
    private static final String PLANTED = "a test fails this assertion on purpose";

    /** The body of {@link Subject}'s case. It is empty unless this class runs that case. */
    private static volatile Runnable subjectBody = () -> {};

    /** A case that is run by a TestNG of its own, so that it may fail. */
    public static final class Subject {
        @Test
        public void run() {
            subjectBody.run();
        }
    }

    @DataProvider
    public static Object[][] faults() {
        Peer.Action logged = AssertionLogTest::failOnLibraryThread;
        Peer.Action uncaught = endpoint -> endThreadWithFailure();
        return new Object[][] {
            {"jdapl-", logged, false}, {"jdapl-", logged, true}, {"doomed", uncaught, false}, {"doomed", uncaught, true}
        };
    }

    @Test(dataProvider = "faults")
    public void failedAssertionFailsTheCase(String thread, Peer.Action fault, boolean inPeerProcess) {
        String report = failureOf(() -> {
            try (Peer peer = inPeerProcess ? PeerProcess.shared(ENTRY) : Peer.of(TestEndpoint.open(ENTRY))) {
                peer.run(fault);
            }
        });
        assertTrue(report.contains("Thread " + thread) && report.contains(PLANTED), report);
        assertEquals(report.contains("process " + ProcessHandle.current().pid() + ":"), !inPeerProcess, report);
    }

    @Test
    public void failedAssertionInTheOutputOfAChildFailsTheCase() {
        String report = failureOf(
                () -> AssertionLog.scan("Exception in thread \"jdapl-control\" " + new AssertionError(PLANTED)));
        assertTrue(report.contains(PLANTED), report);
    }

    private static String failureOf(Runnable body) {
        TestListenerAdapter results = new TestListenerAdapter();
        TestNG runner = new TestNG(false);
        runner.setVerbose(0);
        runner.setTestClasses(new Class<?>[] {Subject.class});
        runner.addListener(results);
        subjectBody = body;
        try {
            runner.run();
        } finally {
            subjectBody = () -> {};
        }
        assertTrue(runner.hasFailure(), "the run has passed");
        return results.getFailedTests().get(0).getThrowable().getMessage();
    }

    /** Uses the assert statement, and so also shows that assertions are enabled. */
    private static void failAssertion() {
        assert PLANTED.isEmpty() : PLANTED;
    }

    /** The library logs the failure of the first callback before it runs the second. */
    private static void failOnLibraryThread(TestEndpoint endpoint) {
        NotificationObject notification = endpoint.newNotificationObject(endpoint.events());
        AtomicBoolean calledAgain = new AtomicBoolean();
        notification.setCallback(first -> {
            notification.setCallback(second -> calledAgain.set(true));
            failAssertion();
        });
        endpoint.events().postSoftwareEvent(1);
        until("the next callback has run", calledAgain::get);
    }

    private static void endThreadWithFailure() throws InterruptedException {
        Thread thread = new Thread(AssertionLogTest::failAssertion, "doomed");
        thread.start();
        thread.join();
    }
}
