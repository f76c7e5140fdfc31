package org.jdapl.tests.conformance.event;

import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.SOFTWARE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.NotificationObject;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.DatAssertions;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.Signal;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** A notification object in an application's own poll or selector. */
public final class EventLoopTest extends OneProcessCase {
    private static final int ROUNDS = 100;

    @Factory(dataProvider = "entries")
    public EventLoopTest(String entry) {
        super(entry);
    }

    @DataProvider
    public static Object[] signals() {
        return Signal.values();
    }

    @Test(dataProvider = "signals")
    public void signalIsReadableFromAnEventUntilTheNextArm(Signal signal) {
        NotificationObject notification = local.newNotificationObject(local.events());
        notification.arm();
        Marker.pass(local, remote);
        assertFalse(signal.await(notification, Duration.ZERO));

        local.events().postSoftwareEvent(1);
        assertTrue(signal.await(notification, TIMEOUT));
        notification.arm();
        assertTrue(signal.await(notification, TIMEOUT), "the event is still queued");
        Events.expectSoftware(local.events(), 1);
        assertTrue(signal.await(notification, Duration.ZERO), "only arming clears it");
        notification.arm();
        assertFalse(signal.await(notification, Duration.ZERO));
    }

    @Test(dataProvider = "signals")
    public void signalThatIsFetchedAfterItsEventIsReadable(Signal signal) {
        NotificationObject notification = local.newNotificationObject(local.events());
        notification.arm();
        local.events().postSoftwareEvent(1);
        assertTrue(signal.await(notification, TIMEOUT));
    }

    @Test(dataProvider = "signals", groups = Groups.SMOKE)
    public void everyKindOfEventEndsTheSleep(Signal signal) {
        EventDispatcher requests = local.servicePoint().dispatcher();
        NotificationObject notification = local.newNotificationObject(local.events(), requests);

        Event request = wokenBy(signal, notification, () -> remote.startConnect(local.servicePoint()));
        Events.assertType(wokenBy(signal, notification, () -> request.request().accept(local.endpoint())), ESTABLISHED);
        remote.expect(ESTABLISHED);
        local.receive(8, 1);
        Events.assertCompletion(wokenBy(signal, notification, () -> remote.send(8, 0)), RECEIVE, 1, SUCCESS, 8);
        Runnable send = () -> local.send(8, 2);
        Runnable receive = () -> remote.receive(8, 0);
        (local.sendsWait() ? send : receive).run();
        Event sent = wokenBy(signal, notification, local.sendsWait() ? receive : send);
        Events.assertCompletion(sent, SEND, 2, SUCCESS, 8);
        Events.assertType(wokenBy(signal, notification, () -> local.events().postSoftwareEvent(3)), SOFTWARE);
        Events.assertType(wokenBy(signal, notification, remote.endpoint()::disconnect), DISCONNECTED);
    }

    @Test(dataProvider = "signals")
    public void armedSignalFollowsAttachingAndEnabling(Signal signal) {
        local.connect(remote);
        EventDispatcher other = local.newDispatcher(1);
        NotificationObject notification = local.newNotificationObject(other);
        notification.arm();
        notification.detach(other);
        other.postSoftwareEvent(1);
        local.events().setEnabled(false);
        notification.attach(local.events());
        local.events().postSoftwareEvent(2);
        Marker.pass(local, remote);
        assertFalse(signal.await(notification, Duration.ZERO));

        local.events().setEnabled(true);
        assertTrue(signal.await(notification, TIMEOUT));
        Events.expectSoftware(local.events(), 2);
        notification.detach(local.events());
        local.receive(8, 3);
        notification.arm();
        notification.attach(local.events());
        remote.send(8, 0);
        assertTrue(signal.await(notification, TIMEOUT));
        local.expectSuccess(RECEIVE, 3, 8);
    }

    /** An interrupt closes any channel of the JDK that its thread then reads or writes. */
    @Test
    public void interruptedThreadDoesNotBreakTheChannel() {
        NotificationObject notification = local.newNotificationObject(local.events());
        SelectableChannel channel = notification.channel();
        for (int cookie = 0; cookie < 2; cookie++) {
            Thread.currentThread().interrupt();
            notification.arm();
            local.events().postSoftwareEvent(cookie);
            assertTrue(Thread.interrupted());
            assertTrue(Signal.CHANNEL.await(notification, TIMEOUT));
            Events.expectSoftware(local.events(), cookie);
        }
        notification.arm();
        assertFalse(Signal.CHANNEL.await(notification, Duration.ZERO));
        assertTrue(channel.isOpen());
    }

    @Test
    public void descriptorAndChannelStayTheSameAndSignalTogether() {
        NotificationObject notification = local.newNotificationObject(local.events());
        int descriptor = notification.fileDescriptor();
        SelectableChannel channel = notification.channel();
        assertFalse(channel.isBlocking());
        notification.arm();
        local.events().postSoftwareEvent(1);

        assertTrue(Signal.DESCRIPTOR.await(notification, TIMEOUT));
        assertTrue(Signal.CHANNEL.await(notification, TIMEOUT));
        assertEquals(notification.fileDescriptor(), descriptor);
        assertSame(notification.channel(), channel);
    }

    /**
     * A byte goes round: over the socket to the loop, over the connection to the remote side, and back the same way.
     */
    @Test
    public void oneSelectorRelaysBetweenASocketAndAConnection() throws IOException {
        local.connect(remote);
        NotificationObject notification = local.newNotificationObject(local.events());
        try (ServerSocketChannel listener =
                        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                SocketChannel client = SocketChannel.open(listener.getLocalAddress());
                SocketChannel socket = listener.accept();
                Selector selector = Selector.open()) {
            socket.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            notification.channel().register(selector, SelectionKey.OP_READ);
            Background<Void> ends = Background.call(() -> driveBothEnds(client));
            relay(selector, socket, notification);
            ends.result();
        }
    }

    @Test
    public void closeCancelsTheKeyAndRefusesUse() throws IOException {
        NotificationObject notification = local.newNotificationObject(local.events());
        SelectableChannel channel = notification.channel();
        try (Selector selector = Selector.open()) {
            SelectionKey key = channel.register(selector, SelectionKey.OP_READ);
            notification.arm();
            notification.close();
            local.events().postSoftwareEvent(1);

            assertFalse(channel.isOpen());
            assertFalse(key.isValid());
            assertEquals(selector.selectNow(), 0);
        }
        Events.expectSoftware(local.events(), 1);
        DatAssertions.assertAllRefusedAsClosed(
                notification::arm,
                notification::channel,
                notification::fileDescriptor,
                notification::poll,
                () -> notification.setCallback(dispatcher -> {}));
    }

    private Void driveBothEnds(SocketChannel client) throws IOException {
        for (int round = 0; round < ROUNDS; round++) {
            remote.receive(1, round);
            client.write(ByteBuffer.wrap(new byte[] {(byte) round}));
            remote.expectSuccess(RECEIVE, round, 1);
            remote.send(1, round);
            remote.expectSuccess(SEND, round, 1);
            ByteBuffer answer = ByteBuffer.allocate(1);
            client.read(answer);
            assertEquals(answer.get(0), (byte) round);
        }
        return null;
    }

    private void relay(Selector selector, SocketChannel socket, NotificationObject notification) throws IOException {
        ByteBuffer outbound = local.memory().view(0, 1);
        ByteBuffer inbound = local.memory().view(1, 1);
        for (int answered = 0; answered < ROUNDS; ) {
            notification.arm();
            selector.selectedKeys().clear();
            assertTrue(selector.select(TIMEOUT.toMillis()) > 0, "nothing woke the loop in round " + answered);
            if (socket.read(outbound.clear()) == 1) {
                local.endpoint().postReceive(local.memory(), 1, 1, 0);
                local.send(1, 0);
            }
            for (Event event : Events.drain(local.events())) {
                assertEquals(event.status(), SUCCESS);
                if (event.operation() == RECEIVE) {
                    answered += socket.write(inbound.clear());
                }
            }
        }
    }

    private static Event wokenBy(Signal signal, NotificationObject notification, Runnable cause) {
        notification.arm();
        Background<Boolean> sleeper = Background.asleepIn(() -> signal.await(notification, TIMEOUT));
        cause.run();
        assertTrue(sleeper.result(), "the signal stayed unreadable");
        return notification.poll().orElseThrow().poll().orElseThrow();
    }
}
