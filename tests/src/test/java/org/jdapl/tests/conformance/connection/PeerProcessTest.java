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
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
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
import org.jdapl.tests.support.Cards;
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
        String address = local.adapter().address().toString();
        long qualifier = local.servicePoint().qualifier();
        peer.run(remote -> remote.endpoint().connect(IaAddress.of(address), qualifier, TIMEOUT));
        ConnectionRequest request = local.nextRequest();
        process().pause();
        request.accept(local.endpoint());
        if (attributes().named().get("JDAPL_LOCALITY").matches("MXS|MFO") || Cards.isIwarp(attributes())) {
            // The peer's proxy confirms the connection on its behalf, and iWARP has no confirmation.
            local.expect(ESTABLISHED);
            process().resume();
        } else {
            assertEquals(local.endpoint().state(), EndpointState.COMPLETION_PENDING);
            assertRefused(INVALID_STATE, () -> local.send(1, 1), "pending");
            process().resume();
            local.expect(ESTABLISHED);
        }
        peer.run(remote -> remote.expect(ESTABLISHED));
    }

    @Test
    public void pausedPeerIsOnlySlow() {
        long size = largeSize();
        local.connect(peer);
        useMemory(MemoryKind.ALLOCATED, size);
        Contents.write(local.memory(), 0, size, 1);
        peer.run(remote -> remote.receive(size, 1));
        Runnable secondReceive = () -> peer.run(remote -> remote.receive(0, 4));
        sendThenReceive(
                () -> {
                    process().pause();
                    local.send(size, 2);
                    local.send(0, 3);
                    process().resume();
                },
                secondReceive);
        peer.run(remote -> {
            remote.expectSuccess(RECEIVE, 1, size);
            Contents.assertHolds(remote.memory(), 0, size, 1);
        });
        local.expectSuccess(SEND, 2, size);
        local.expectSuccess(SEND, 3, 0);
    }

    @Test
    public void disconnectAndCloseDoNotWaitForAPausedPeer() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.connect(peer);
        process().pause();
        local.send(8, 1);
        local.endpoint().disconnect();
        local.endpoint().close();
        local.memory().close();
        assertEquals(local.events().size(), 2);
        Events.assertFlushed(local.awaitEnd(DISCONNECTED), SEND, 1);
        process().resume();
        peer.run(remote -> remote.expectEnd(DISCONNECTED));
    }

    /** One death serves several checks, because a new JVM is slow to start on an emulated machine. */
    @Test
    public void deathOfThePeerEndsAllThatInvolvedIt() {
        TestEndpoint idle = connectSibling();
        idle.receive(8, 1);
        TestEndpoint sending = connectSibling();
        if (local.sendsWait()) {
            sending.send(8, 2);
        } else {
            sending.receive(8, 2);
        }
        TestEndpoint writing = connectSibling();
        RemoteRegion target = peer.memory();
        long qualifier = peer.qualifier();
        TestEndpoint asking = local.sibling();
        asking.endpoint().connect(peer.address(), qualifier, TIMEOUT);
        peer.run(TestEndpoint::nextRequest);
        Background<Event> writer = Background.call(() -> writeUntilFailure(writing, target));
        NotificationObject notification = local.newNotificationObject(sending.events());
        Background<Optional<EventDispatcher>> sleeper = Background.asleepIn(() -> notification.await(TIMEOUT));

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
        TestEndpoint successor = local.sibling();
        local.startConnect(local.adapter().createPublicServicePoint(qualifier, successor.events()));
        Events.expect(successor.events(), CONNECTION_REQUEST).request().accept(successor.endpoint());
        local.expect(ESTABLISHED);
    }

    private static Event writeUntilFailure(TestEndpoint testEndpoint, RemoteRegion target) {
        Event event;
        do {
            testEndpoint.endpoint().postRdmaWrite(testEndpoint.memory(), 0, 8, target, 0, 4);
            event = Events.next(testEndpoint.events());
        } while (event.type() == COMPLETION && event.status() == SUCCESS);
        return event.type() == COMPLETION ? Events.next(testEndpoint.events()) : event;
    }

    private TestEndpoint connectSibling() {
        TestEndpoint sibling = local.sibling();
        peer.run(remote -> remote.useDepth(4));
        sibling.connect(peer);
        return sibling;
    }

    private PeerProcess process() {
        return (PeerProcess) peer;
    }
}
