package org.jdapl.tests.conformance.event;

import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.Signal;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** The callback of a notification object. */
public final class CallbackTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public CallbackTest(String entry) {
        super(entry);
    }

    @Test
    public void callbackRunsOnceOnALibraryThreadAndTakesNothing() throws InterruptedException {
        local.connect(remote);
        local.receive(8, 1);
        NotificationObject notification = local.newNotificationObject(local.newDispatcher(1), local.events());
        assertMarkerCallsBackFirst(notification);
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        notification.setCallback(ready -> seen.addAll(List.of(ready, Thread.currentThread())));

        remote.send(8, 2);
        assertSame(take(seen, TIMEOUT), local.events());
        Thread thread = (Thread) take(seen, TIMEOUT);
        assertTrue(thread.isDaemon() && thread.getName().startsWith("jdapl"), thread.toString());
        local.events().postSoftwareEvent(3);
        Marker.pass(local, remote);
        local.expectSuccess(RECEIVE, 1, 8);
        Events.expectSoftware(local.events(), 3);
        awaitTheCallbacksThread(notification);
        assertNull(seen.poll());
    }

    @Test
    public void eventThatIsQueuedAlreadyCallsBack() throws InterruptedException {
        local.events().postSoftwareEvent(1);
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        local.newNotificationObject(local.events()).setCallback(seen::add);
        assertSame(take(seen, TIMEOUT), local.events());
    }

    @Test
    public void laterCallbackReplacesAnEarlierOneAndNullCancels() throws InterruptedException {
        NotificationObject notification = local.newNotificationObject(local.events());
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        notification.setCallback(ready -> seen.add("replaced"));
        notification.setCallback(ready -> seen.add("latest"));
        local.events().postSoftwareEvent(1);
        assertEquals(take(seen, TIMEOUT), "latest");
        Events.expectSoftware(local.events(), 1);

        notification.setCallback(ready -> seen.add("cancelled"));
        notification.setCallback(null);
        local.events().postSoftwareEvent(2);
        Marker.pass(local, remote);
        Events.expectSoftware(local.events(), 2);
        awaitTheCallbacksThread(notification);
        assertNull(seen.poll());
    }

    @Test
    public void disabledDispatcherCallsBackOnlyOnEnabling() throws InterruptedException {
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        NotificationObject notification = local.newNotificationObject(local.events());
        notification.setCallback(seen::add);
        local.events().setEnabled(false);
        local.events().postSoftwareEvent(1);
        assertMarkerCallsBackFirst(notification);
        notification.setCallback(seen::add);
        Marker.pass(local, remote);
        assertNull(seen.poll());
        local.events().setEnabled(true);
        assertSame(take(seen, TIMEOUT), local.events());
    }

    @Test(groups = Groups.SMOKE)
    public void callbackThatSetsItselfAgainRunsAnEchoServer() {
        Endpoint server = remote.endpoint();
        LocalMemoryRegion buffer = remote.memory();
        PublicServicePoint listener = remote.listen(remote.events());
        NotificationObject notification = remote.newNotificationObject(remote.events());
        AtomicBoolean stopped = new AtomicBoolean();
        notification.setCallback(new Consumer<>() {
            @Override
            public void accept(EventDispatcher ready) {
                ready.poll(event -> echo(event, server, buffer), 1);
                if (server.state() == EndpointState.DISCONNECTED) {
                    stopped.set(true);
                } else {
                    notification.setCallback(this);
                }
            }
        });
        local.startConnect(listener);
        local.expect(ESTABLISHED);
        for (int round = 0; round < 50; round++) {
            local.memory().putLong(0, round);
            local.endpoint().postReceive(local.memory(), 8, 8, round);
            local.endpoint().postSend(local.memory(), 0, 8, 0, SUPPRESS);
            local.expectSuccess(RECEIVE, round, 8);
            assertEquals(local.memory().getLong(8), round);
        }
        // Otherwise the callback could set itself again while its object is being closed.
        local.endpoint().disconnect();
        until("the server has stopped", stopped::get);
    }

    @Test
    public void callbackMayCloseItsAdapter() throws InterruptedException {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
            own.events().postSoftwareEvent(1);
            own.newNotificationObject(own.events()).setCallback(ready -> {
                own.adapter().close();
                seen.add(Thread.currentThread());
            });
            Thread thread = (Thread) take(seen, TIMEOUT);
            assertTrue(own.adapter().isClosed());
            until("its thread has ended", () -> !thread.isAlive());
        }
    }

    @Test
    public void slowCallbackHoldsUpNoConnectionAndMayUseTheAdapterWhileItsObjectCloses() throws InterruptedException {
        NotificationObject notification = local.newNotificationObject(local.events());
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        Semaphore goOn = new Semaphore(0);
        local.events().postSoftwareEvent(1);
        notification.setCallback(ready -> {
            seen.add("begun");
            goOn.acquireUninterruptibly();
            local.adapter().createProtectionZone().close();
            seen.add("ended");
        });
        Background<Void> closer;
        try {
            assertEquals(take(seen, TIMEOUT), "begun");
            Events.expectSoftware(local.events(), 1);
            local.connect(remote);
            assertConnectionWorks();
            closer = Background.run(notification::close);
            until("it is closed", notification::isClosed);
        } finally {
            goOn.release();
        }
        assertEquals(take(seen, TIMEOUT), "ended");
        closer.result();
    }

    @Test
    public void closeCancelsTheCallback() throws InterruptedException {
        NotificationObject notification = local.newNotificationObject(local.events());
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        Thread thread = assertMarkerCallsBackFirst(notification);
        notification.setCallback(seen::add);
        notification.close();
        local.events().postSoftwareEvent(1);
        until("the callback's thread has ended", () -> !thread.isAlive());
        assertNull(seen.poll());
    }

    /** Asserts that a new callback is called for nothing before the event of a new dispatcher, and returns its thread. */
    private Thread assertMarkerCallsBackFirst(NotificationObject notification) throws InterruptedException {
        try (EventDispatcher marker = local.newDispatcher(1)) {
            BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
            notification.attach(marker);
            notification.setCallback(ready -> seen.addAll(List.of(ready, Thread.currentThread())));
            Marker.pass(local, remote);
            assertNull(seen.poll());
            marker.postSoftwareEvent(0);
            assertSame(take(seen, TIMEOUT), marker);
            return (Thread) take(seen, TIMEOUT);
        }
    }

    /**
     * If nothing is queued when a signal is armed, the callback's thread raises it, and then runs a callback that is due.
     * So such a callback has run by the second signal.
     */
    private void awaitTheCallbacksThread(NotificationObject notification) {
        for (int cookie = 0; cookie < 2; cookie++) {
            notification.arm();
            local.events().postSoftwareEvent(cookie);
            assertTrue(Signal.CHANNEL.await(notification, TIMEOUT));
            Events.expectSoftware(local.events(), cookie);
        }
    }

    private static void echo(Event event, Endpoint server, LocalMemoryRegion buffer) {
        if (event.type() == CONNECTION_REQUEST) {
            server.postReceive(buffer, 0, 8, 0);
            event.request().accept(server);
        } else if (event.type() == COMPLETION && event.status() == SUCCESS) {
            server.postReceive(buffer, 0, 8, 0);
            server.postSend(buffer, 0, 8, 0, SUPPRESS);
        }
    }

    private static Object take(BlockingQueue<Object> seen, Duration timeout) throws InterruptedException {
        return seen.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
    }
}
