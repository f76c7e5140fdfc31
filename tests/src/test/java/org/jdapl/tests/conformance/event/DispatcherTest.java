package org.jdapl.tests.conformance.event;

import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.ABORT;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static org.testng.Assert.fail;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.EventType;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Polling and waiting. */
@Test(groups = Groups.SMOKE)
public final class DispatcherTest extends OneProcessCase {
    private static final Duration FOREVER = Duration.ofSeconds(Long.MAX_VALUE);
    private static final EventHandler UNEXPECTED = event -> fail("unexpected " + event.type());

    @Factory(dataProvider = "entries")
    public DispatcherTest(String entry) {
        super(entry);
    }

    @Test
    public void emptyDispatcherIsAnOrdinaryResult() throws InterruptedException {
        EventDispatcher events = local.newDispatcher(5);
        assertSame(events.adapter(), local.adapter());
        assertEquals(events.capacity(), 5);
        assertEquals(events.size(), 0);
        assertEquals(events.poll(), Optional.empty());
        assertEquals(events.poll(UNEXPECTED, 1), 0);
        assertEquals(events.await(Duration.ZERO), Optional.empty());
        assertEquals(events.await(UNEXPECTED, 1, Duration.ZERO), 0);
    }

    @Test
    public void pollTakesEventsInOrderUpToItsLimit() throws InterruptedException {
        queueCompletions(7);
        List<Long> cookies = new ArrayList<>();
        EventHandler collect = event -> cookies.add(event.cookie());
        assertEquals(local.events().poll(collect, 2), 2);
        assertEquals(local.events().size(), 5);
        collect.onEvent(local.events().await(Duration.ZERO).orElseThrow());
        assertEquals(local.events().await(collect, 2, TIMEOUT), 2);
        assertEquals(local.events().poll(collect, Integer.MAX_VALUE), 2);
        assertEquals(cookies, List.of(0L, 1L, 2L, 3L, 4L, 5L, 6L));
    }

    @Test
    public void returnedAndCopiedEventsKeepTheirContents() {
        queueCompletions(4);
        List<Event> kept = new ArrayList<>();
        kept.add(local.events().poll().orElseThrow());
        local.events().poll(event -> kept.add(event.copy()), 3);
        queueCompletions(8);
        local.events().poll(event -> {}, 8);
        for (int cookie = 0; cookie < 4; cookie++) {
            Events.assertCompletion(kept.get(cookie), RDMA_WRITE, cookie, SUCCESS, 8);
            assertSame(kept.get(cookie).endpoint(), local.endpoint());
        }
    }

    @Test
    public void accessorsThatDoNotApplyThrow() {
        queueCompletions(1);
        Event completion = Events.next(local.events());
        assertRefused(INVALID_STATE, completion::request, COMPLETION);
        assertRefused(INVALID_STATE, completion::immediateData);
        assertEquals(completion.privateData(), new byte[0]);
        assertEquals(completion.reason(), "");
        local.endpoint().disconnect();
        Event end = local.expect(DISCONNECTED);
        assertRefused(INVALID_STATE, end::cookie, DISCONNECTED);
        assertRefused(INVALID_STATE, end::operation, DISCONNECTED);
        assertRefused(INVALID_STATE, end::status, DISCONNECTED);
        assertRefused(INVALID_STATE, end::length, DISCONNECTED);
        local.sibling().startConnect(remote.servicePoint());
        Event request = Events.expect(remote.servicePoint().dispatcher(), CONNECTION_REQUEST);
        assertRefused(INVALID_STATE, request::endpoint, CONNECTION_REQUEST);
        request.request().close();
    }

    @Test
    public void handlerThatThrowsLosesNoOtherEvent() {
        queueCompletions(4);
        IllegalStateException failure = new IllegalStateException();
        EventHandler handler = event -> {
            if (event.cookie() == 1) {
                throw failure;
            }
        };
        assertSame(
                expectThrows(IllegalStateException.class, () -> local.events().poll(handler, 4)), failure);
        local.expectSuccess(RDMA_WRITE, 2, 8);
        local.expectSuccess(RDMA_WRITE, 3, 8);
        queueCompletions(3);
        assertSame(
                expectThrows(IllegalStateException.class, () -> local.events().await(handler, 4, TIMEOUT)), failure);
        local.expectSuccess(RDMA_WRITE, 2, 8);
    }

    @Test
    public void handlerMayPollItsOwnDispatcher() throws InterruptedException {
        List<Long> cookies = new ArrayList<>();
        EventHandler nesting = outer -> {
            long cookie = outer.cookie();
            cookies.add(cookie);
            local.events().poll(inner -> cookies.add(inner.cookie()), 1);
            assertEquals(outer.cookie(), cookie, "the outer view after the inner poll");
        };
        queueCompletions(4);
        assertEquals(local.events().poll(nesting, 4), 2);
        queueCompletions(2);
        assertEquals(local.events().await(nesting, 4, TIMEOUT), 1);
        assertEquals(cookies, List.of(0L, 1L, 2L, 3L, 0L, 1L));
    }

    @Test
    public void handlerMayCloseItsEndpoint() {
        queueCompletions(3);
        List<EventType> types = new ArrayList<>();
        EventHandler closing = event -> {
            event.endpoint().close();
            types.add(event.type());
        };
        until("the terminal event is handled", () -> local.events().poll(closing, 16) == 0);
        assertEquals(types, List.of(COMPLETION, COMPLETION, COMPLETION, DISCONNECTED));
    }

    @Test
    public void handlerMayCloseItsDispatcherAndThePollUnderWayLosesNoEvent() {
        queueCompletions(3);
        assertEquals(local.events().poll(event -> local.events().close(), 3), 3);
        assertRefused(INVALID_HANDLE, local.events()::poll, "closed");
        assertTrue(local.endpoint().isClosed());
    }

    @Test
    public void handlerMayCloseItsAdapter() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            local = own;
            queueCompletions(3);
            assertEquals(own.events().poll(event -> own.adapter().close(), 3), 3);
            assertTrue(own.events().isClosed());
            remote.expectEnd(DISCONNECTED);
        }
    }

    @Test
    public void handlersAloneCanRunAConnection() {
        List<String> eventLog = new ArrayList<>();
        EventHandler server = event -> {
            eventLog.add(
                    event.type() == COMPLETION
                            ? event.operation() + " " + event.status()
                            : event.type().name());
            if (event.type() == (local.sendsWait() ? ESTABLISHED : CONNECTION_REQUEST)) {
                remote.receive(8, 1);
            }
            if (event.type() == CONNECTION_REQUEST) {
                event.request().accept(remote.endpoint());
            }
        };
        EventHandler client = event -> {
            if (event.type() == ESTABLISHED) {
                local.send(8, 2);
            } else {
                event.endpoint().disconnect();
            }
        };
        local.startConnect(remote.listen(remote.events()));
        until(() -> "the connection ends: " + eventLog, () -> {
            local.events().poll(client, 4);
            remote.events().poll(server, 4);
            return eventLog.contains("DISCONNECTED");
        });
        assertEquals(eventLog, List.of("CONNECTION_REQUEST", "ESTABLISHED", "RECEIVE SUCCESS", "DISCONNECTED"));
    }

    @Test
    public void eachKindOfEventGoesToItsOwnDispatcher() {
        EventDispatcher receives = local.newDispatcher(4);
        EventDispatcher connections = local.newDispatcher(4);
        local.useEndpoint(options -> options.receiveDispatcher(receives).connectionDispatcher(connections));
        local.connect(remote);
        assertConnectionWorks();
        local.receive(8, 1);
        local.receive(8, 2);
        remote.send(8, 3);
        Events.assertCompletion(Events.next(receives), RECEIVE, 1, SUCCESS, 8);
        long[] waiting = local.sendsWait() ? new long[] {4} : new long[0];
        LongStream.of(waiting).forEach(cookie -> local.send(8, cookie));
        remote.endpoint().disconnect();
        Events.expect(connections, DISCONNECTED);
        Events.assertFlushed(Events.drain(receives), RECEIVE, 2);
        Events.assertFlushed(Events.drain(local.events()), SEND, waiting);
    }

    @Test
    public void completionsBeyondTheCapacityAreNotDropped() {
        EventDispatcher tiny = local.newDispatcher(1);
        List<Endpoint> endpoints = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            endpoints.add(
                    local.useEndpoint(options -> options.requestDispatcher(tiny).requestDepth(50)));
            remote.useDepth(1);
            local.connect(remote);
            for (int cookie = 0; cookie < 50; cookie++) {
                local.endpoint()
                        .postRdmaWrite(local.memory(), 0, 8, remote.memory().remote(), 0, cookie);
            }
        }
        until("all are queued", () -> tiny.size() == 150);
        long[] next = new long[3];
        for (Event event : Events.drain(tiny)) {
            Events.assertCompletion(event, RDMA_WRITE, next[endpoints.indexOf(event.endpoint())]++, SUCCESS, 8);
        }
        assertEquals(next, new long[] {50, 50, 50});
    }

    @Test
    public void waitBelowItsThresholdTimesOutAndTakesNothing() throws InterruptedException {
        queueCompletions(2);
        long start = System.nanoTime();
        assertEquals(local.events().await(3, QUIET), Optional.empty());
        assertTrue(System.nanoTime() - start >= QUIET.toNanos(), "it timed out early");
        assertEquals(local.events().await(2, Duration.ZERO).orElseThrow().cookie(), 0);
        assertEquals(local.events().size(), 1);
    }

    @Test
    public void waitEndsWhenItsThresholdIsReached() {
        local.connect(remote);
        LongStream.range(0, 3).forEach(cookie -> local.receive(8, cookie));
        Background<Integer> waiter = Background.asleepIn(() -> {
            assertEquals(local.events().await(3, FOREVER).orElseThrow().cookie(), 0);
            return local.events().size();
        });
        for (int cookie = 0; cookie < 3; cookie++) {
            remote.send(8, cookie);
            remote.expectSuccess(SEND, cookie, 8);
        }
        assertEquals(waiter.result(), 2);
    }

    @Test
    public void wakeUpEndsTheCurrentWait() {
        queueCompletions(1);
        Background<Optional<Event>> waiter =
                Background.asleepIn(() -> local.events().await(2, FOREVER));
        local.events().wakeUp();
        assertEquals(waiter.result(), Optional.empty());
        local.expectSuccess(RDMA_WRITE, 0, 8);
        Background<Integer> next = Background.asleepIn(() -> local.events().await(UNEXPECTED, 1, FOREVER));
        local.events().wakeUp();
        assertEquals(next.result(), 0);
    }

    @Test
    public void earlyWakeUpEndsOneWaitThatFindsTooFewEvents() throws InterruptedException {
        queueCompletions(1);
        local.events().wakeUp();
        local.events().wakeUp();
        local.expectSuccess(RDMA_WRITE, 0, 8);
        assertEquals(Background.call(() -> local.events().await(FOREVER)).result(), Optional.empty());
        long start = System.nanoTime();
        assertEquals(local.events().await(QUIET), Optional.empty());
        assertTrue(System.nanoTime() - start >= QUIET.toNanos(), "the wake-up ended a second wait");
    }

    @Test
    public void interruptEndsAWaitAndLeavesTheDispatcherUsable() {
        local.connect(remote);
        Background<Boolean> waiter = Background.asleepIn(() -> {
            assertThrows(InterruptedException.class, () -> local.events().await(FOREVER));
            return Thread.interrupted();
        });
        waiter.interrupt();
        assertFalse(waiter.result(), "the interrupt status after the exception");
        assertConnectionWorks();
    }

    @Test
    public void interruptedThreadDoesNotStartToWait() {
        Thread.currentThread().interrupt();
        assertThrows(InterruptedException.class, () -> local.events().await(UNEXPECTED, 1, TIMEOUT));
        assertFalse(Thread.interrupted());
    }

    @Test
    public void interruptedThreadCanStillConnectAndPost() {
        PublicServicePoint listener = remote.servicePoint();
        Thread.currentThread().interrupt();
        local.startConnect(listener);
        assertTrue(Thread.interrupted());
        remote.accept();
        local.expect(ESTABLISHED);
        remote.receive(8, 1);
        Thread.currentThread().interrupt();
        local.send(8, 2);
        assertTrue(Thread.interrupted());
        remote.expectSuccess(RECEIVE, 1, 8);
    }

    @Test
    public void waiterShutsOutOtherWaitsAndPolls() {
        EventDispatcher events = local.events();
        local.connect(remote);
        Background<Optional<Event>> waiter = Background.asleepIn(() -> events.await(FOREVER));
        assertRefused(INVALID_STATE, () -> events.await(Duration.ZERO), "wait");
        assertRefused(INVALID_STATE, () -> events.await(UNEXPECTED, 1, QUIET), "wait");
        assertRefused(INVALID_STATE, events::poll, "wait");
        assertRefused(INVALID_STATE, () -> events.poll(UNEXPECTED, 1), "wait");
        remote.endpoint().disconnect();
        Events.assertType(waiter.result().orElseThrow(), DISCONNECTED);
        Events.assertEmpty(events);
    }

    @Test
    public void closeAbortsAWait() {
        local.connect(remote);
        Background<Optional<Event>> waiter =
                Background.asleepIn(() -> local.events().await(FOREVER));
        local.events().close();
        assertRefused(ABORT, waiter::result, "closed");
    }

    @Test
    public void closingTheAdapterAbortsItsWaits() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            EventDispatcher async = own.adapter().asyncDispatcher();
            NotificationObject notification = own.newNotificationObject();
            List<Background<?>> waiters = List.of(
                    Background.asleepIn(() -> own.events().await(FOREVER)),
                    Background.asleepIn(() -> async.await(FOREVER)),
                    Background.asleepIn(() -> notification.await(FOREVER)));
            own.adapter().close();
            waiters.forEach(waiter -> assertRefused(ABORT, waiter::result, "closed"));
        }
    }
}
