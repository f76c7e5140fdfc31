package org.jdapl.tests.conformance.event;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.Counter.OVERFLOWS;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.DISPATCHER_OVERFLOW;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.util.Optional;
import org.jdapl.dat.Counters;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.RequestBatch;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** What does not fit a dispatcher is kept, or else reported. */
@Test(groups = Groups.CM)
public final class OverflowTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public OverflowTest(String entry) {
        super(entry);
    }

    @Test
    public void dispatcherThatFillsDuringAWaitLosesNothingAndStaysUsable() {
        EventDispatcher tiny = local.newDispatcher(2);
        local.useEndpoint(options -> options.receiveDispatcher(tiny));
        local.connect(remote);
        RequestBatch burst = remote.endpoint().createBatch();
        for (int cookie = 0; cookie < 16; cookie++) {
            local.receive(8, cookie);
            burst.send(remote.memory(), 0, 8, cookie, DEFAULT);
        }
        Background<Optional<Event>> waiter = Background.asleepIn(() -> tiny.await(2, TIMEOUT.multipliedBy(2)));
        assertEquals(burst.post(), 16);

        assertEquals(waiter.result().orElseThrow().cookie(), 0);
        until("the rest is queued", () -> tiny.size() == 15);
        for (int cookie = 1; cookie < 16; cookie++) {
            Events.assertCompletion(Events.next(tiny), RECEIVE, cookie, SUCCESS, 8);
        }
        assertEquals(tiny.counters().get(OVERFLOWS), 0);
    }

    @Test
    public void fullDispatcherStillGetsConnectionEvents() {
        EventDispatcher full = fullDispatcher(local);
        local.useEndpoint(options -> options.connectionDispatcher(full));
        local.startConnect(remote.servicePoint());
        remote.accept();
        until("it is connected", () -> full.size() == 2);
        remote.endpoint().disconnect();
        until("it is disconnected", () -> full.size() == 3);

        Events.expectSoftware(full, 0);
        local.expect(ESTABLISHED);
        local.expect(DISCONNECTED);
    }

    @Test
    public void requestThatDoesNotFitIsCountedAndItsDispatcherNamed() {
        Counters before = remote.adapter().counters();
        EventDispatcher full = remote.newDispatcher(1);
        assertRequestRejected(fullListener(remote, full));

        Event overflow = remote.expectAsync(DISPATCHER_OVERFLOW);
        assertEquals(overflow.overflowedDispatcher(), Optional.of(full));
        assertFalse(overflow.reason().isBlank());
        assertRefused(INVALID_STATE, overflow::endpoint, DISPATCHER_OVERFLOW);
        assertEquals(full.counters().get(OVERFLOWS), 1);
        assertEquals(remote.adapter().counters().since(before).get(OVERFLOWS), 1);
        assertEquals(full.size(), 1);
    }

    @Test
    public void asyncDispatcherReportsItsOwnOverflowAndLivesOn() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            EventDispatcher async = own.adapter().asyncDispatcher();
            EventDispatcher full = own.newDispatcher(1);
            PublicServicePoint listener = fullListener(own, full);
            async.resize(1);
            for (int round = 1; round <= 2; round++) {
                async.postSoftwareEvent(round);
                assertRequestRejected(listener);
                assertRequestRejected(listener);
                assertEquals(async.counters().get(OVERFLOWS), 2L * round);

                Events.expectSoftware(async, round);
                assertEquals(Events.expect(async, DISPATCHER_OVERFLOW).overflowedDispatcher(), Optional.of(async));
                Events.assertEmpty(async);
            }
            assertRequestRejected(listener);
            assertEquals(Events.expect(async, DISPATCHER_OVERFLOW).overflowedDispatcher(), Optional.of(full));
        }
    }

    @Test
    public void otherEventsTakeNoRoomFromRequests() {
        EventDispatcher full = fullDispatcher(remote);
        PublicServicePoint listener = remote.listen(full);

        for (int round = 0; round < 2; round++) {
            local.sibling().startConnect(listener);
            until("the request is queued", () -> full.size() == 2);
            assertRequestRejected(listener);
            remote.expectAsync(DISPATCHER_OVERFLOW);

            Events.expectSoftware(full, 0);
            remote.own(Events.expect(full, CONNECTION_REQUEST).request());
            full.postSoftwareEvent(0);
        }
    }

    /** Listens with a dispatcher of capacity 1, and fills it with a request. */
    private PublicServicePoint fullListener(TestEndpoint server, EventDispatcher requests) {
        PublicServicePoint listener = server.listen(requests);
        local.sibling().startConnect(listener);
        until("the request is queued", () -> requests.size() == 1);
        return listener;
    }

    private static EventDispatcher fullDispatcher(TestEndpoint testEndpoint) {
        EventDispatcher full = testEndpoint.newDispatcher(1);
        full.postSoftwareEvent(0);
        return full;
    }
}
