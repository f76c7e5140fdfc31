package org.jdapl.tests;

import static org.jdapl.tests.support.Waiting.until;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.dat.NotificationObject;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Side;
import org.testng.annotations.Test;

/** Not a conformance case, since it starts Log4j, which takes an emulated machine many seconds. */
public final class CallbackFailureTest {
    @Test
    public void callbackThatThrowsDoesNotStopLaterOnes() {
        try (Side side = Side.open("ofa-v2-scif0-m")) {
            NotificationObject notification = side.newNotificationObject(side.events());
            AtomicBoolean calledAgain = new AtomicBoolean();
            notification.setCallback(first -> {
                notification.setCallback(second -> calledAgain.set(true));
                throw new IllegalStateException("a test throws this on purpose");
            });
            side.events().postSoftwareEvent(1);
            until("the next callback has run", calledAgain::get);
            Events.expectSoftware(side.events(), 1);
        }
    }
}
