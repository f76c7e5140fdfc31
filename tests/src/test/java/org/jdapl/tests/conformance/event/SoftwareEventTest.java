package org.jdapl.tests.conformance.event;

import static org.jdapl.dat.Counter.OVERFLOWS;
import static org.jdapl.dat.EventType.SOFTWARE;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.dat.ReturnType.QUEUE_FULL;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.UnexpectedEventException;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Events;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Events that the application posts. */
public final class SoftwareEventTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public SoftwareEventTest(String entry) {
        super(entry);
    }

    @Test
    public void softwareEventsKeepTheirCookiesAndTheirPlaceAmongOthers() {
        local.connect(remote);
        local.events().postSoftwareEvent(Long.MIN_VALUE);
        queueCompletions(1);
        local.events().postSoftwareEvent(-1);

        Event first = Events.next(local.events());
        local.expectSuccess(RDMA_WRITE, 0, 8);
        Events.expectSoftware(local.events(), -1);
        assertEquals(first.type(), SOFTWARE);
        assertEquals(first.cookie(), Long.MIN_VALUE);
        assertEquals(first.reason(), "");
        assertEquals(first.privateData(), new byte[0]);
        assertRefused(INVALID_STATE, first::endpoint, SOFTWARE);
        assertRefused(INVALID_STATE, first::status, SOFTWARE);
    }

    @Test
    public void fullDispatcherRefusesThemUntilItHasRoom() {
        EventDispatcher events = local.newDispatcher(2);
        events.postSoftwareEvent(1);
        assertTrue(events.tryPostSoftwareEvent(2));
        assertFalse(events.tryPostSoftwareEvent(3));
        assertRefused(QUEUE_FULL, () -> events.postSoftwareEvent(4), "capacity", 2);

        Events.expectSoftware(events, 1);
        events.postSoftwareEvent(5);
        Events.expectSoftware(events, 2, 5);
        Events.assertEmpty(events);
        assertEquals(events.counters().get(OVERFLOWS), 0, "the poster was told, so nothing overflowed");
    }

    @Test
    public void softwareEventWakesAThreadThatWaitsForCompletions() {
        local.connect(remote);
        local.receive(8, 1);
        Background<Optional<Event>> waiter =
                Background.asleepIn(() -> local.events().await(2, TIMEOUT.multipliedBy(2)));
        local.events().postSoftwareEvent(7);
        local.events().postSoftwareEvent(8);
        assertEquals(waiter.result().orElseThrow().cookie(), 7);
    }

    @Test
    public void eventsOfSeveralThreadsArriveOnceAndInEachThreadsOrder() {
        int each = 300;
        EventDispatcher events = local.newDispatcher(16);
        List<Background<Void>> posters = IntStream.range(0, 3)
                .mapToObj(poster -> Background.run(() -> LongStream.range(0, each)
                        .forEach(i -> until("there is room", () -> events.tryPostSoftwareEvent(i * 3 + poster)))))
                .toList();
        long[] next = new long[3];
        for (int i = 0; i < 3 * each; i++) {
            long cookie = Events.expect(events, SOFTWARE).cookie();
            assertEquals(cookie / 3, next[(int) (cookie % 3)]++);
        }
        posters.forEach(Background::result);
        Events.assertEmpty(events);
    }

    @Test
    public void expectTakesOneEventAndSaysWhatCameInstead() throws InterruptedException {
        local.connect(remote);
        EventDispatcher events = local.events();
        assertRefused(ReturnType.TIMEOUT_EXPIRED, () -> events.expect(EventType.SOFTWARE, Duration.ZERO), "SOFTWARE");
        events.postSoftwareEvent(41);
        events.postSoftwareEvent(42);
        assertRefused(ReturnType.ABORT, () -> events.expect(EventType.ESTABLISHED, TIMEOUT), "ESTABLISHED", 41);
        assertEquals(events.expect(EventType.SOFTWARE, TIMEOUT).cookie(), 42);
        local.receive(8, 1);
        local.endpoint().disconnect();
        UnexpectedEventException failed =
                expectThrows(UnexpectedEventException.class, () -> events.expect(EventType.COMPLETION, TIMEOUT));
        assertEquals(failed.event().status(), CompletionStatus.FLUSHED);
        assertTrue(failed.getMessage().contains("FLUSHED"), failed.getMessage());
    }
}
