package org.jdapl.tools.pair;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.time.Duration;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.NotificationObject;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.CommandException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class EventWaiterTest {
    @DataProvider
    public Object[][] modes() {
        return new Object[][] {{"blocking"}, {"polling"}, {"notified"}};
    }

    @Test(dataProvider = "modes", timeOut = 60_000)
    public void aFailedLivenessCheckEndsTheWait(String mode) {
        assertEquals(
                failureOf(
                        mode,
                        () -> {
                            throw new CommandException("the peer is dead");
                        },
                        Duration.ofHours(1)),
                "the peer is dead");
    }

    @Test(dataProvider = "modes", timeOut = 60_000)
    public void aTimeoutNamesTheAwaitedEvent(String mode) {
        long start = System.nanoTime();
        assertEquals(failureOf(mode, EventWaiter.LivenessCheck.NONE, Duration.ofMillis(300)), "no reply");
        assertTrue(System.nanoTime() - start >= Duration.ofMillis(300).toNanos());
    }

    private static String failureOf(String mode, EventWaiter.LivenessCheck liveness, Duration timeout) {
        try (InterfaceAdapter adapter = Dat.open(RoleOptions.DEFAULT_ENTRY)) {
            EventDispatcher dispatcher = adapter.createEventDispatcher(1);
            EventWaiter waiter =
                    switch (mode) {
                        case "blocking" -> EventWaiter.blocking(liveness);
                        case "polling" -> EventWaiter.polling(liveness);
                        default -> {
                            NotificationObject notification = adapter.createNotificationObject();
                            notification.attach(dispatcher);
                            yield EventWaiter.notifiedBy(notification, liveness);
                        }
                    };
            return expectThrows(
                            CommandException.class,
                            () -> waiter.withTimeout(timeout, awaited -> "no " + awaited)
                                    .next(dispatcher, "reply"))
                    .getMessage();
        }
    }
}
