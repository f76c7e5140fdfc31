package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.dat.EventType.UNREACHABLE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;

import java.util.Optional;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** A peer whose process is paused or killed. */
@Test(groups = Groups.CM)
public final class PeerProcessTest extends PeerCase {
    @Factory(dataProvider = "entries")
    public PeerProcessTest(String entry) {
        super(entry, Placement.TWO_PROCESSES);
    }

    @Test
    public void acceptIsPendingUntilAPausedPeerConfirms() {
        String address = near.adapter().address().toString();
        long qualifier = near.servicePoint().qualifier();
        peer.run(side -> side.endpoint().connect(IaAddress.of(address), qualifier, PATIENCE));
        ConnectionRequest request = near.nextRequest();
        process().pause();
        request.accept(near.endpoint());
        if (attributes().named().get("JDAPL_LOCALITY").matches("MXS|MFO")) {
            // Its proxy confirms for it.
            near.expect(ESTABLISHED);
            process().resume();
        } else {
            assertEquals(near.endpoint().state(), EndpointState.COMPLETION_PENDING);
            assertRefused(INVALID_STATE, () -> near.send(1, 1), "pending");
            process().resume();
            near.expect(ESTABLISHED);
        }
        peer.run(side -> side.expect(ESTABLISHED));
    }

    @Test
    public void pausedPeerIsOnlySlow() {
        long size = largeSize();
        near.connect(peer);
        useMemory(MemoryKind.ALLOCATED, size);
        Contents.write(near.memory(), 0, size, 1);
        peer.run(side -> side.receive(size, 1));
        process().pause();
        near.send(size, 2);
        near.send(0, 3);
        process().resume();
        peer.run(side -> {
            side.expectSuccess(RECEIVE, 1, size);
            Contents.assertHolds(side.memory(), 0, size, 1);
            side.receive(0, 4);
        });
        near.expectSuccess(SEND, 2, size);
        near.expectSuccess(SEND, 3, 0);
    }

    @Test
    public void disconnectAndCloseDoNotWaitForAPausedPeer() {
        near.connect(peer);
        process().pause();
        near.send(8, 1);
        near.endpoint().disconnect();
        near.endpoint().close();
        near.memory().close();
        assertEquals(near.events().size(), 2);
        Events.assertFlushed(near.awaitEnd(DISCONNECTED), SEND, 1);
        process().resume();
        peer.run(side -> side.expectEnd(DISCONNECTED));
    }

    /** One death serves several checks, because a new JVM is slow to start on an emulated machine. */
    @Test
    public void deathOfThePeerEndsAllThatInvolvedIt() {
        TestEndpoint idle = connectSibling();
        idle.receive(8, 1);
        TestEndpoint sending = connectSibling();
        sending.send(8, 2);
        TestEndpoint writing = connectSibling();
        RemoteRegion remote = peer.memory();
        long qualifier = peer.qualifier();
        TestEndpoint asking = near.sibling();
        asking.endpoint().connect(peer.address(), qualifier, PATIENCE);
        peer.run(TestEndpoint::nextRequest);
        Background<Event> writer = Background.call(() -> writeUntilFailure(writing, remote));
        NotificationObject notification = near.newNotificationObject(sending.events());
        Background<Optional<EventDispatcher>> sleeper = Background.asleepIn(() -> notification.await(PATIENCE));

        process().kill();

        assertEquals(sleeper.result(), Optional.of(sending.events()));
        assertNotEquals(sending.awaitEnd(BROKEN, DISCONNECTED).get(0).status(), SUCCESS);
        Events.assertType(writer.result(), BROKEN, DISCONNECTED);
        // A proxy tells the peers of a client that has died.
        if (attributes().supports(Capability.PEER_DEATH_DETECTION)
                || !attributes().named().get("JDAPL_LOCALITY").equals("HST")) {
            Events.assertFlushed(idle.awaitEnd(BROKEN, DISCONNECTED), RECEIVE, 1);
        } else {
            idle.send(8, 3);
            idle.awaitEnd(BROKEN, DISCONNECTED).forEach(event -> assertNotEquals(event.status(), SUCCESS));
        }
        asking.endpoint().close();
        asking.expectEnd(DISCONNECTED, NON_PEER_REJECTED, UNREACHABLE, BROKEN, TIMED_OUT);
        TestEndpoint successor = near.sibling();
        near.dial(near.adapter().createPublicServicePoint(qualifier, successor.events()));
        Events.expect(successor.events(), CONNECTION_REQUEST).request().accept(successor.endpoint());
        near.expect(ESTABLISHED);
    }

    private static Event writeUntilFailure(TestEndpoint side, RemoteRegion remote) {
        Event event;
        do {
            side.endpoint().postRdmaWrite(side.memory(), 0, 8, remote, 0, 4);
            event = Events.next(side.events());
        } while (event.type() == COMPLETION && event.status() == SUCCESS);
        return event.type() == COMPLETION ? Events.next(side.events()) : event;
    }

    private TestEndpoint connectSibling() {
        TestEndpoint sibling = near.sibling();
        peer.run(side -> side.useDepth(4));
        sibling.connect(peer);
        return sibling;
    }

    private PeerProcess process() {
        return (PeerProcess) peer;
    }
}
