package org.jdapl.tests;

import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.dat.NotificationObject;
import org.jdapl.tests.support.AssertionLog;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * A callback that throws. This is not a conformance case, since it starts Log4j, which takes an emulated machine many
 * seconds.
 */
public final class CallbackFailureTest {
    @DataProvider
    public static Object[] faults() {
        return new Throwable[] {
            new IllegalStateException("a test throws this on purpose"),
            new AssertionError("a test throws this on purpose")
        };
    }

    @Test(dataProvider = "faults")
    public void callbackThatThrowsDoesNotStopLaterOnes(Throwable fault) {
        try (TestEndpoint testEndpoint = TestEndpoint.open("ofa-v2-scif0-m")) {
            NotificationObject notification = testEndpoint.newNotificationObject(testEndpoint.events());
            AtomicBoolean calledAgain = new AtomicBoolean();
            notification.setCallback(first -> {
                notification.setCallback(second -> calledAgain.set(true));
                if (fault instanceof Error error) {
                    throw error;
                }
                throw (RuntimeException) fault;
            });
            testEndpoint.events().postSoftwareEvent(1);
            until("the next callback has run", calledAgain::get);
            Events.expectSoftware(testEndpoint.events(), 1);
        }
        String recorded = AssertionLog.take();
        assertEquals(recorded.contains("on purpose"), fault instanceof AssertionError, recorded);
        assertEquals(
                recorded.lines().filter(line -> line.startsWith("Thread ")).count(),
                fault instanceof AssertionError ? 1L : 0L,
                recorded);
    }
}
