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
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.jdapl.tests.support.Waiting.QUIET;

import java.time.Duration;
import java.util.Optional;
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
        super(entry, FARTHEST);
    }

    @DataProvider
    public static Object[] beds() {
        return WaitTarget.values();
    }

    @Test(dataProvider = "beds")
    public void messagesWake(WaitTarget bed) {
        near.connect(peer);
        for (int cookie = 0; cookie < 3; cookie++) {
            near.receive(8, cookie);
            Event event = wokenBy(bed, () -> peer.run(side -> side.send(8, 0)));
            Events.assertCompletion(event, RECEIVE, cookie, SUCCESS, 8);
        }
    }

    @Test(dataProvider = "beds")
    public void sendThatFindsItsReceiveWakes(WaitTarget bed) {
        near.connect(peer);
        near.send(8, 1);
        Events.assertCompletion(wokenBy(bed, () -> peer.run(side -> side.receive(8, 2))), SEND, 1, SUCCESS, 8);
    }

    @Test(dataProvider = "beds")
    public void requestsOfAnotherThreadWake(WaitTarget bed) {
        near.connect(peer);
        RemoteRegion remote = peer.memory();
        for (Transfer transfer : Transfer.values()) {
            require(transfer);
            peer.run(side -> transfer.prepareTarget(side, 0, 8, 1));
            Event event = wokenBy(bed, () -> transfer.post(near.endpoint(), near.memory(), 0, 8, remote, 1));
            Events.assertCompletion(event, transfer.operation(), 1, SUCCESS, 8);
        }
    }

    @Test(dataProvider = "beds")
    public void immediateDataWakes(WaitTarget bed) {
        require(Transfer.WRITE_WITH_IMMEDIATE);
        near.connect(peer);
        near.receive(0, 1);
        byte[] target = near.memory().remote().toTriplet();
        Peer.Action write = side -> Transfer.WRITE_WITH_IMMEDIATE.post(
                side.endpoint(), side.memory(), 0, 8, RemoteRegion.fromTriplet(target), 2);
        Events.assertCompletion(wokenBy(bed, () -> peer.run(write)), RECEIVE_IMMEDIATE, 1, SUCCESS, 8);
    }

    @Test(dataProvider = "beds")
    public void connectionRequestWakes(WaitTarget bed) {
        String address = near.adapter().address().toString();
        long qualifier = near.listen(near.events()).qualifier();
        Peer.Action connect = side -> side.endpoint().connect(IaAddress.of(address), qualifier, PATIENCE);
        Event event = wokenBy(bed, () -> peer.run(connect));
        Events.assertType(event, CONNECTION_REQUEST);
        event.request().close();
    }

    @Test(dataProvider = "beds")
    public void acceptAndDisconnectWake(WaitTarget bed) {
        near.dial(peer);
        Events.assertType(wokenBy(bed, () -> peer.run(TestEndpoint::accept)), ESTABLISHED);
        Events.assertType(wokenBy(bed, () -> peer.run(side -> side.endpoint().disconnect())), DISCONNECTED);
    }

    @Test(dataProvider = "beds")
    public void rejectWakes(WaitTarget bed) {
        near.dial(peer);
        Events.assertType(wokenBy(bed, () -> peer.run(side -> side.nextRequest().reject())), PEER_REJECTED);
    }

    @Test(dataProvider = "beds")
    public void timeoutOfAConnectWakes(WaitTarget bed) {
        Runnable connect = () -> near.endpoint().connect(peer.address(), peer.qualifier(), QUIET);
        Events.assertType(wokenBy(bed, connect), TIMED_OUT);
    }

    @Test(dataProvider = "beds")
    public void flushWakes(WaitTarget bed) {
        near.useEndpoint(options -> options.connectionDispatcher(near.newDispatcher(4)));
        near.connect(peer);
        near.receive(8, 1);
        Events.assertCompletion(wokenBy(bed, near.endpoint()::disconnect), RECEIVE, 1, FLUSHED, 0);
        near.expect(DISCONNECTED);
        Events.assertCompletion(wokenBy(bed, () -> near.send(8, 2)), SEND, 2, FLUSHED, 0);
    }

    private Event wokenBy(WaitTarget bed, Runnable cause) {
        // Longer than the test waits, so that the last look of a wait that times out cannot hide a lost wake-up.
        Duration timeout = PATIENCE.multipliedBy(2);
        EventDispatcher events = near.events();
        NotificationObject notification = bed == WaitTarget.DISPATCHER ? null : near.newNotificationObject(events);
        Background<Optional<Event>> sleeper = Background.asleepIn(() -> notification == null
                ? events.await(timeout)
                : notification.await(timeout).flatMap(EventDispatcher::poll));
        cause.run();
        return sleeper.result().orElseThrow();
    }
}
