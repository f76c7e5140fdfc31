package org.jdapl.tests.conformance.event;

import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.RECEIVE_IMMEDIATE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;

import java.time.Duration;
import java.util.Optional;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Each kind of event wakes a thread that sleeps on its dispatcher, or on a notification object. */
@Test(groups = {Groups.CM, Groups.SMOKE})
public final class WakeUpTest extends PeerCase {
    /** What the thread sleeps on. */
    public enum WaitTarget {
        DISPATCHER,
        NOTIFICATION_OBJECT
    }

    @Factory(dataProvider = "entries")
    public WakeUpTest(String entry) {
        super(entry, PEER_PLACEMENT);
    }

    @DataProvider
    public static Object[] waitTargets() {
        return WaitTarget.values();
    }

    @Test(dataProvider = "waitTargets")
    public void messagesWake(WaitTarget waitTarget) {
        local.connect(peer);
        for (int cookie = 0; cookie < 3; cookie++) {
            local.receive(8, cookie);
            Event event = wokenBy(waitTarget, () -> peer.run(remote -> remote.send(8, 0)));
            Events.assertCompletion(event, RECEIVE, cookie, SUCCESS, 8);
        }
    }

    @Test(dataProvider = "waitTargets")
    public void sendThatFindsItsReceiveWakes(WaitTarget waitTarget) {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.connect(peer);
        local.send(8, 1);
        Events.assertCompletion(
                wokenBy(waitTarget, () -> peer.run(remote -> remote.receive(8, 2))), SEND, 1, SUCCESS, 8);
    }

    @Test(dataProvider = "waitTargets")
    public void requestsOfAnotherThreadWake(WaitTarget waitTarget) {
        local.connect(peer);
        RemoteRegion remoteRegion = peer.memory();
        for (Transfer transfer : Transfer.values()) {
            if (!transfer.isSupported(attributes())) {
                continue;
            }
            peer.run(remote -> transfer.prepareTarget(remote, 0, 8, 1));
            Event event =
                    wokenBy(waitTarget, () -> transfer.post(local.endpoint(), local.memory(), 0, 8, remoteRegion, 1));
            Events.assertCompletion(event, transfer.operation(), 1, SUCCESS, 8);
        }
    }

    @Test(dataProvider = "waitTargets")
    public void immediateDataWakes(WaitTarget waitTarget) {
        require(Transfer.WRITE_WITH_IMMEDIATE);
        local.connect(peer);
        local.receive(0, 1);
        byte[] target = local.memory().remote().toTriplet();
        Peer.Action write = testEndpoint -> Transfer.WRITE_WITH_IMMEDIATE.post(
                testEndpoint.endpoint(), testEndpoint.memory(), 0, 8, RemoteRegion.fromTriplet(target), 2);
        Events.assertCompletion(wokenBy(waitTarget, () -> peer.run(write)), RECEIVE_IMMEDIATE, 1, SUCCESS, 8);
    }

    @Test(dataProvider = "waitTargets")
    public void connectionRequestWakes(WaitTarget waitTarget) {
        String address = local.adapter().address().toString();
        long qualifier = local.listen(local.events()).qualifier();
        Peer.Action connect =
                testEndpoint -> testEndpoint.endpoint().connect(IaAddress.of(address), qualifier, TIMEOUT);
        Event event = wokenBy(waitTarget, () -> peer.run(connect));
        Events.assertType(event, CONNECTION_REQUEST);
        event.request().close();
    }

    @Test(dataProvider = "waitTargets")
    public void acceptAndDisconnectWake(WaitTarget waitTarget) {
        local.startConnect(peer);
        Events.assertType(wokenBy(waitTarget, () -> peer.run(TestEndpoint::accept)), ESTABLISHED);
        Events.assertType(
                wokenBy(waitTarget, () -> peer.run(remote -> remote.endpoint().disconnect())), DISCONNECTED);
    }

    @Test(dataProvider = "waitTargets")
    public void rejectWakes(WaitTarget waitTarget) {
        local.startConnect(peer);
        Events.assertType(
                wokenBy(
                        waitTarget,
                        () -> peer.run(remote -> remote.nextRequest().reject())),
                PEER_REJECTED);
    }

    @Test(dataProvider = "waitTargets")
    public void timeoutOfAConnectWakes(WaitTarget waitTarget) {
        Runnable connect = () -> local.endpoint().connect(peer.address(), peer.qualifier(), QUIET);
        Events.assertType(wokenBy(waitTarget, connect), TIMED_OUT);
    }

    @Test(dataProvider = "waitTargets")
    public void flushWakes(WaitTarget waitTarget) {
        local.useEndpoint(options -> options.connectionDispatcher(local.newDispatcher(4)));
        local.connect(peer);
        local.receive(8, 1);
        Events.assertCompletion(wokenBy(waitTarget, local.endpoint()::disconnect), RECEIVE, 1, FLUSHED, 0);
        local.expect(DISCONNECTED);
        Events.assertCompletion(wokenBy(waitTarget, () -> local.send(8, 2)), SEND, 2, FLUSHED, 0);
    }

    private Event wokenBy(WaitTarget waitTarget, Runnable cause) {
        // This is longer than the test waits, so that the last poll of a wait that times out cannot hide a lost
        // wake-up.
        Duration timeout = TIMEOUT.multipliedBy(2);
        EventDispatcher events = local.events();
        NotificationObject notification =
                waitTarget == WaitTarget.DISPATCHER ? null : local.newNotificationObject(events);
        Background<Optional<Event>> sleeper = Background.asleepIn(() -> notification == null
                ? events.await(timeout)
                : notification.await(timeout).flatMap(EventDispatcher::poll));
        cause.run();
        return sleeper.result().orElseThrow();
    }
}
