package org.jdapl.tests.conformance.event;

import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.DatAssertions;
import org.jdapl.tests.support.Events;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Resizing a dispatcher, and making it unwaitable. */
public final class DispatcherControlTest extends OneProcessCase {
    private static final Duration LONG = Duration.ofDays(1);

    @Factory(dataProvider = "entries")
    public DispatcherControlTest(String entry) {
        super(entry);
    }

    @Test
    public void resizeKeepsQueuedEventsOfEveryKindAndLaterCompletions() {
        EventDispatcher events = local.events();
        local.startConnect(remote.servicePoint());
        remote.accept();
        until("it is connected", () -> events.size() == 1);
        local.receive(8, 9);
        queueCompletions(2);
        events.postSoftwareEvent(5);
        remote.sibling().startConnect(local.listen(events));
        until("the request is queued", () -> events.size() == 5);

        for (int capacity : new int[] {257, 5000, 5, 5}) {
            events.resize(capacity);
            assertEquals(events.capacity(), capacity);
        }
        remote.send(8, 0);
        local.expect(ESTABLISHED);
        local.expectSuccess(RDMA_WRITE, 0, 8);
        local.expectSuccess(RDMA_WRITE, 1, 8);
        Events.expectSoftware(events, 5);
        Events.expect(events, CONNECTION_REQUEST).request().reject();
        local.expectSuccess(RECEIVE, 9, 8);
    }

    @Test
    public void resizeMovesTheLimitAndKeepsTheOrderOfAQueueThatHasWrapped() throws InterruptedException {
        EventDispatcher events = local.newDispatcher(4);
        LongStream.range(0, 4).forEach(events::postSoftwareEvent);
        Events.expectSoftware(events, 0, 1, 2);
        LongStream.range(4, 7).forEach(events::postSoftwareEvent);

        events.resize(100);
        LongStream.range(7, 103).forEach(events::postSoftwareEvent);
        assertFalse(events.tryPostSoftwareEvent(0));
        assertEquals(events.await(100, Duration.ZERO).orElseThrow().cookie(), 3);
        Events.expectSoftware(events, LongStream.range(4, 102).toArray());

        events.resize(1);
        assertFalse(events.tryPostSoftwareEvent(0));
        assertRefused(INVALID_PARAMETER, () -> events.await(2, Duration.ZERO), "threshold");
        Events.expectSoftware(events, 102);
    }

    @Test
    public void resizingUnderTrafficLosesNoCompletion() {
        int count = 200;
        local.useDepth(count);
        remote.useDepth(count);
        local.connect(remote);
        LongStream.range(0, count).forEach(cookie -> local.receive(8, cookie));
        Background<Void> sender =
                Background.run(() -> LongStream.range(0, count).forEach(i -> remote.send(8, i)));
        for (int cookie = 0; cookie < count; cookie++) {
            local.events().resize(cookie % 2 == 0 ? count : 10 * count);
            local.expectSuccess(RECEIVE, cookie, 8);
        }
        sender.result();
    }

    @Test
    public void refusedResizeChangesNothing() {
        EventDispatcher events = local.newDispatcher(4);
        int tooMany = attributes().maxDispatcherCapacity() + 1;
        events.postSoftwareEvent(1);
        events.postSoftwareEvent(2);
        assertRefused(INVALID_STATE, () -> events.resize(1), 1, 2);
        assertRefused(INVALID_PARAMETER, () -> events.resize(0), "capacity", 0);
        assertRefused(INVALID_PARAMETER, () -> events.resize(tooMany), "capacity", tooMany);
        Background<Optional<Event>> waiter = Background.asleepIn(() -> events.await(3, LONG));
        assertRefused(INVALID_STATE, () -> events.resize(8), "wait");

        assertEquals(events.capacity(), 4);
        events.postSoftwareEvent(3);
        assertEquals(waiter.result().orElseThrow().cookie(), 1);
        Events.expectSoftware(events, 2, 3);
    }

    @Test
    public void unwaitableEndsAWaitForCompletionsAndRefusesNewOnesButNotPolls() {
        EventDispatcher events = local.events();
        local.connect(remote);
        assertTrue(events.isWaitable());
        Background<Optional<Event>> waiter = Background.asleepIn(() -> events.await(LONG));
        events.setWaitable(false);
        assertRefused(INVALID_STATE, waiter::result, "waitable");
        assertFalse(events.isWaitable());

        queueCompletions(1);
        assertRefused(INVALID_STATE, () -> events.await(Duration.ZERO), "waitable");
        assertRefused(INVALID_STATE, () -> events.await(event -> {}, 1, LONG), "waitable");
        Events.assertCompletion(events.poll().orElseThrow(), RDMA_WRITE, 0, SUCCESS, 8);
        events.setWaitable(true);
        assertConnectionWorks();
    }

    @Test
    public void briefUnwaitableEndsTheCurrentWaitAndNoLaterOne() {
        EventDispatcher events = local.events();
        Background<Optional<Event>> waiter = Background.asleepIn(() -> events.await(LONG));
        events.setWaitable(false);
        events.setWaitable(true);
        assertRefused(INVALID_STATE, waiter::result, "waitable");

        Background<Optional<Event>> next = Background.asleepIn(() -> events.await(LONG));
        events.postSoftwareEvent(1);
        assertEquals(next.result().orElseThrow().cookie(), 1);
    }

    @Test
    public void closedDispatcherRefusesControl() {
        EventDispatcher events = local.events();
        events.close();
        DatAssertions.assertAllRefusedAsClosed(
                () -> events.resize(8),
                () -> events.setWaitable(false),
                () -> events.setEnabled(false),
                () -> events.tryPostSoftwareEvent(1));
    }
}
