package org.jdapl.tests.conformance.event;

import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.ReturnType.ABORT;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.Operation;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Marker;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Waiting for several dispatchers at once. */
public final class NotificationTest extends OneProcessCase {
    private static final Duration LONG = Duration.ofDays(1);

    @Factory(dataProvider = "entries")
    public NotificationTest(String entry) {
        super(entry);
    }

    @Test
    public void waitTimesOutWhileThereIsNoEvent() throws InterruptedException {
        NotificationObject notification = local.newNotificationObject(local.events());
        assertSame(notification.adapter(), local.adapter());
        assertEquals(notification.await(Duration.ZERO), Optional.empty());
        long start = System.nanoTime();
        assertEquals(notification.await(QUIET), Optional.empty());
        assertTrue(System.nanoTime() - start >= QUIET.toNanos(), "it timed out early");
    }

    @Test
    public void dispatcherIsReturnedUntilItsEventIsTaken() throws InterruptedException {
        queueCompletions(1);
        NotificationObject notification = local.newNotificationObject(local.newDispatcher(1), local.events());
        assertEquals(notification.await(Duration.ZERO), Optional.of(local.events()));
        assertEquals(notification.await(Duration.ZERO), Optional.of(local.events()));
        local.expectSuccess(RDMA_WRITE, 0, 8);
        assertEquals(notification.await(Duration.ZERO), Optional.empty());
    }

    @Test
    public void dispatchersWithEventsTakeTurns() throws InterruptedException {
        queueCompletions(1);
        EventDispatcher requests = local.servicePoint().dispatcher();
        remote.sibling().startConnect(local.servicePoint());
        until("the request is queued", () -> requests.size() == 1);
        NotificationObject notification = local.newNotificationObject(local.events(), local.newDispatcher(1), requests);
        for (int round = 0; round < 3; round++) {
            assertEquals(
                    new HashSet<>(List.of(notification.await(TIMEOUT), notification.await(TIMEOUT))),
                    Set.of(Optional.of(local.events()), Optional.of(requests)));
        }
    }

    @Test
    public void eventsOfDispatchersThatHaveRestedAmongManyAreFound() throws InterruptedException {
        local.connect(remote);
        List<EventDispatcher> idle =
                Stream.generate(() -> local.newDispatcher(1)).limit(40).toList();
        NotificationObject notification = local.newNotificationObject(local.events());
        idle.forEach(notification::attach);
        for (int round = 0; round < 4; round++) {
            // They rest after a sleep, and also after polls that have found nothing for a while.
            long end = System.nanoTime() + QUIET.toNanos();
            while (System.nanoTime() - end < 0) {
                assertEquals(round % 2 == 0 ? notification.await(QUIET) : notification.poll(), Optional.empty());
            }
            local.receive(8, round);
            remote.send(8, round);
            until("the receive is reported", () -> notification.poll().equals(Optional.of(local.events())));
            local.expectSuccess(Operation.RECEIVE, round, 8);
            remote.expectSuccess(Operation.SEND, round, 8);

            idle.get(round).postSoftwareEvent(round);
            assertEquals(notification.poll(), Optional.of(idle.get(round)));
            idle.get(round).close();
            notification.detach(idle.get(10 + round));
            idle.get(10 + round).postSoftwareEvent(round);
        }
    }

    @Test
    public void waitsThatTimeOutWhileTheySpinStopSpinning() throws InterruptedException {
        EventDispatcher events = local.newDispatcher(1);
        events.setSpinLimit(LONG);
        for (int i = 0; i < 20; i++) {
            assertEquals(events.await(Duration.ofMillis(2)), Optional.empty());
        }
        assertTrue(events.counters().get(Counter.SLEEPS) > 0);
    }

    @Test
    public void spinLimitDecidesWhetherAWaitSleeps() throws InterruptedException {
        EventDispatcher events = local.newDispatcher(1);
        events.setSpinLimit(LONG);
        assertEquals(events.await(QUIET), Optional.empty());
        assertEquals(events.counters().get(Counter.SLEEPS), 0);
        events.setSpinLimit(Duration.ZERO);
        Background<Optional<Event>> waiter = Background.asleepIn(() -> events.await(LONG));
        events.wakeUp();
        assertEquals(waiter.result(), Optional.empty());
        assertTrue(events.counters().get(Counter.SLEEPS) > 0);

        NotificationObject notification = local.newNotificationObject(events);
        notification.setSpinLimit(Duration.ZERO);
        Background<Optional<EventDispatcher>> sleeper = Background.asleepIn(() -> notification.await(LONG));
        events.postSoftwareEvent(0);
        assertEquals(sleeper.result(), Optional.of(events));
    }

    @Test
    public void dispatcherWithAWaiterOfItsOwnIsPassedOver() throws InterruptedException {
        queueCompletions(1);
        NotificationObject notification = local.newNotificationObject(local.events());
        Background<Optional<Event>> waiter =
                Background.asleepIn(() -> local.events().await(2, LONG));
        Marker.pass(local, remote);
        assertEquals(notification.await(QUIET), Optional.empty());
        Background<Optional<EventDispatcher>> sleeper = Background.asleepIn(() -> notification.await(LONG));
        local.events().wakeUp();
        assertEquals(waiter.result(), Optional.empty());
        assertEquals(sleeper.result(), Optional.of(local.events()));
    }

    @Test
    public void attachingMovesADispatcherAndDetachingFreesIt() throws InterruptedException {
        queueCompletions(1);
        NotificationObject first = local.newNotificationObject(local.events());
        NotificationObject second = local.newNotificationObject(local.events());
        assertEquals(first.await(Duration.ZERO), Optional.empty());
        first.detach(local.events());
        assertEquals(second.await(Duration.ZERO), Optional.of(local.events()));
        second.detach(local.events());
        assertEquals(second.await(Duration.ZERO), Optional.empty());
    }

    @Test
    public void dispatcherAttachedDuringAWaitWakesIt() {
        local.connect(remote);
        local.receive(8, 1);
        NotificationObject notification = local.newNotificationObject();
        Background<Optional<EventDispatcher>> sleeper = Background.asleepIn(() -> notification.await(LONG));
        notification.attach(local.events());
        remote.send(8, 2);
        assertEquals(sleeper.result(), Optional.of(local.events()));
    }

    @Test
    public void closedDispatcherIsNoLongerReturned() throws InterruptedException {
        queueCompletions(1);
        NotificationObject notification = local.newNotificationObject(local.events());
        local.events().close();
        assertEquals(notification.await(Duration.ZERO), Optional.empty());
    }

    @Test
    public void wakeUpEndsTheCurrentWaitOrTheNextThatFindsNothing() throws InterruptedException {
        NotificationObject notification = local.newNotificationObject(local.events());
        Background<Optional<EventDispatcher>> sleeper = Background.asleepIn(() -> notification.await(LONG));
        notification.wakeUp();
        assertEquals(sleeper.result(), Optional.empty());
        queueCompletions(1);
        notification.wakeUp();
        assertEquals(notification.await(TIMEOUT), Optional.of(local.events()));
        local.expectSuccess(RDMA_WRITE, 0, 8);
        assertEquals(Background.call(() -> notification.await(LONG)).result(), Optional.empty());
    }

    @Test
    public void interruptEndsAWait() {
        NotificationObject notification = local.newNotificationObject(local.events());
        Background<Boolean> sleeper = Background.asleepIn(() -> {
            assertThrows(InterruptedException.class, () -> notification.await(LONG));
            return Thread.interrupted();
        });
        sleeper.interrupt();
        assertFalse(sleeper.result(), "the interrupt status after the exception");
    }

    @Test
    public void closeAbortsAWaitAndLeavesTheDispatchersOpen() {
        local.connect(remote);
        NotificationObject notification = local.newNotificationObject(local.events());
        Background<Optional<EventDispatcher>> sleeper = Background.asleepIn(() -> notification.await(LONG));
        notification.close();
        assertRefused(ABORT, sleeper::result, "closed");
        assertConnectionWorks();
    }

    @Test
    public void pollReturnsReadyDispatchersInTurnAndTakesNothing() {
        EventDispatcher other = local.newDispatcher(1);
        NotificationObject notification = local.newNotificationObject(local.events(), other);
        local.connect(remote);
        local.receive(8, 1);
        assertEquals(notification.poll(), Optional.empty());
        remote.send(8, 2);
        until("it is ready", () -> notification.poll().equals(Optional.of(local.events())));
        other.postSoftwareEvent(3);

        assertEquals(notification.poll(), Optional.of(other));
        assertEquals(notification.poll(), Optional.of(local.events()));
        local.expectSuccess(RECEIVE, 1, 8);
        Events.expectSoftware(other, 3);
        assertEquals(notification.poll(), Optional.empty());
    }

    @Test
    public void disabledDispatcherWakesItsOwnWaiterButTheObjectOnlyOnEnabling() {
        EventDispatcher events = local.events();
        NotificationObject notification = local.newNotificationObject(events);
        local.connect(remote);
        assertTrue(events.isEnabled());
        events.setEnabled(false);
        assertFalse(events.isEnabled());
        assertReceiveWakes(() -> events.await(LONG));

        queueCompletions(1);
        assertEquals(notification.poll(), Optional.empty());
        Background<Optional<EventDispatcher>> sleeper = Background.asleepIn(() -> notification.await(LONG));
        events.setEnabled(true);
        assertEquals(sleeper.result(), Optional.of(events));
    }

    @Test
    public void completionsWakeWhereverTheDispatcherIsAttachedNow() {
        EventDispatcher events = local.events();
        local.connect(remote);
        assertEquals(events.notificationObject(), Optional.empty());
        for (int round = 0; round < 2; round++) {
            NotificationObject notification = local.newNotificationObject(events);
            assertEquals(events.notificationObject(), Optional.of(notification));
            assertReceiveWakes(() -> notification.await(LONG).flatMap(EventDispatcher::poll));
        }
        NotificationObject last = events.notificationObject().orElseThrow();
        last.arm();
        last.detach(events);
        assertEquals(events.notificationObject(), Optional.empty());
        assertReceiveWakes(() -> events.await(LONG));
        last.attach(events);
        last.close();
        assertEquals(events.notificationObject(), Optional.empty());
        assertReceiveWakes(() -> events.await(LONG));
    }

    @Test
    public void closingTheLastDispatcherEndsAWait() {
        EventDispatcher other = local.newDispatcher(1);
        NotificationObject notification = local.newNotificationObject(local.events(), other);
        Background<Optional<EventDispatcher>> sleeper = Background.asleepIn(() -> notification.await(LONG));
        local.events().close();
        other.postSoftwareEvent(1);
        assertEquals(sleeper.result(), Optional.of(other));
        Events.expectSoftware(other, 1);

        sleeper = Background.asleepIn(() -> notification.await(LONG));
        other.close();
        assertEquals(sleeper.result(), Optional.empty());
    }

    private void assertReceiveWakes(Callable<Optional<Event>> wait) {
        local.receive(8, 1);
        Background<Optional<Event>> sleeper = Background.asleepIn(wait);
        remote.send(8, 2);
        Events.assertCompletion(sleeper.result().orElseThrow(), RECEIVE, 1, SUCCESS, 8);
    }
}
