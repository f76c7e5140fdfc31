package org.jdapl.tests.conformance.event;

import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.tests.support.Waiting.PATIENCE;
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
        near.connect(far);
        near.receive(8, 1);
        NotificationObject notification = near.newNotificationObject(near.newDispatcher(1), near.events());
        assertMarkerCallsBackFirst(notification);
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        notification.setCallback(ready -> seen.addAll(List.of(ready, Thread.currentThread())));

        far.send(8, 2);
        assertSame(take(seen, PATIENCE), near.events());
        Thread thread = (Thread) take(seen, PATIENCE);
        assertTrue(thread.isDaemon() && thread.getName().startsWith("jdapl"), thread.toString());
        near.events().postSoftwareEvent(3);
        Marker.pass(near, far);
        near.expectSuccess(RECEIVE, 1, 8);
        Events.expectSoftware(near.events(), 3);
        awaitTheCallbacksThread(notification);
        assertNull(seen.poll());
    }

    @Test
    public void eventThatIsQueuedAlreadyCallsBack() throws InterruptedException {
        near.events().postSoftwareEvent(1);
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        near.newNotificationObject(near.events()).setCallback(seen::add);
        assertSame(take(seen, PATIENCE), near.events());
    }

    @Test
    public void laterCallbackReplacesAnEarlierOneAndNullCancels() throws InterruptedException {
        NotificationObject notification = near.newNotificationObject(near.events());
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        notification.setCallback(ready -> seen.add("replaced"));
        notification.setCallback(ready -> seen.add("latest"));
        near.events().postSoftwareEvent(1);
        assertEquals(take(seen, PATIENCE), "latest");
        Events.expectSoftware(near.events(), 1);

        notification.setCallback(ready -> seen.add("cancelled"));
        notification.setCallback(null);
        near.events().postSoftwareEvent(2);
        Marker.pass(near, far);
        Events.expectSoftware(near.events(), 2);
        awaitTheCallbacksThread(notification);
        assertNull(seen.poll());
    }

    @Test
    public void disabledDispatcherCallsBackOnlyOnEnabling() throws InterruptedException {
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        NotificationObject notification = near.newNotificationObject(near.events());
        notification.setCallback(seen::add);
        near.events().setEnabled(false);
        near.events().postSoftwareEvent(1);
        assertMarkerCallsBackFirst(notification);
        notification.setCallback(seen::add);
        Marker.pass(near, far);
        assertNull(seen.poll());
        near.events().setEnabled(true);
        assertSame(take(seen, PATIENCE), near.events());
    }

    @Test(groups = Groups.SMOKE)
    public void callbackThatSetsItselfAgainRunsAnEchoServer() {
        Endpoint server = far.endpoint();
        LocalMemoryRegion buffer = far.memory();
        PublicServicePoint listener = far.listen(far.events());
        NotificationObject notification = far.newNotificationObject(far.events());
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
        near.dial(listener);
        near.expect(ESTABLISHED);
        for (int round = 0; round < 50; round++) {
            near.memory().putLong(0, round);
            near.endpoint().postReceive(near.memory(), 8, 8, round);
            near.endpoint().postSend(near.memory(), 0, 8, 0, SUPPRESS);
            near.expectSuccess(RECEIVE, round, 8);
            assertEquals(near.memory().getLong(8), round);
        }
        // Or the callback could set itself again while its object is being closed.
        near.endpoint().disconnect();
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
            Thread thread = (Thread) take(seen, PATIENCE);
            assertTrue(own.adapter().isClosed());
            until("its thread has ended", () -> !thread.isAlive());
        }
    }

    @Test
    public void slowCallbackHoldsUpNoConnectionAndMayUseTheAdapterWhileItsObjectCloses() throws InterruptedException {
        NotificationObject notification = near.newNotificationObject(near.events());
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        Semaphore goOn = new Semaphore(0);
        near.events().postSoftwareEvent(1);
        notification.setCallback(ready -> {
            seen.add("begun");
            goOn.acquireUninterruptibly();
            near.adapter().createProtectionZone().close();
            seen.add("ended");
        });
        Background<Void> closer;
        try {
            assertEquals(take(seen, PATIENCE), "begun");
            Events.expectSoftware(near.events(), 1);
            near.connect(far);
            assertConnectionWorks();
            closer = Background.run(notification::close);
            until("it is closed", notification::isClosed);
        } finally {
            goOn.release();
        }
        assertEquals(take(seen, PATIENCE), "ended");
        closer.result();
    }

    @Test
    public void closeCancelsTheCallback() throws InterruptedException {
        NotificationObject notification = near.newNotificationObject(near.events());
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        Thread thread = assertMarkerCallsBackFirst(notification);
        notification.setCallback(seen::add);
        notification.close();
        near.events().postSoftwareEvent(1);
        until("the callback's thread has ended", () -> !thread.isAlive());
        assertNull(seen.poll());
    }

    /** Asserts that a new callback is called for nothing before the event of a new dispatcher, and returns its thread. */
    private Thread assertMarkerCallsBackFirst(NotificationObject notification) throws InterruptedException {
        try (EventDispatcher marker = near.newDispatcher(1)) {
            BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
            notification.attach(marker);
            notification.setCallback(ready -> seen.addAll(List.of(ready, Thread.currentThread())));
            Marker.pass(near, far);
            assertNull(seen.poll());
            marker.postSoftwareEvent(0);
            assertSame(take(seen, PATIENCE), marker);
            return (Thread) take(seen, PATIENCE);
        }
    }

    /**
     * If nothing is queued when a signal is armed, the callback's thread raises it, and then runs a callback that is due.
     * So such a callback has run by the second signal.
     */
    private void awaitTheCallbacksThread(NotificationObject notification) {
        for (int cookie = 0; cookie < 2; cookie++) {
            notification.arm();
            near.events().postSoftwareEvent(cookie);
            assertTrue(Signal.CHANNEL.await(notification, PATIENCE));
            Events.expectSoftware(near.events(), cookie);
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
