package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.EndpointState.PASSIVE_CONNECTION_PENDING;
import static org.jdapl.dat.EndpointState.TENTATIVE_CONNECTION_PENDING;
import static org.jdapl.dat.EndpointState.UNCONNECTED;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.dat.ReturnType.QUEUE_FULL;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.util.Optional;
import java.util.OptionalLong;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ReservedServicePoint;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Passing a request to another service point. */
@Test(groups = Groups.CM)
public final class HandOffTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public HandOffTest(String entry) {
        super(entry);
    }

    @Test
    public void requestArrivesAnewWithItsDataAndThePeerNoticesNothing() {
        PublicServicePoint first = remote.servicePoint();
        PublicServicePoint second = remote.listen(remote.newDispatcher(1));
        local.endpoint().connect(remote.adapter().address(), first.qualifier(), TIMEOUT, Contents.bytes(56, 1));
        ConnectionRequest original = remote.nextRequest();
        ConnectionRequest passed = handOff(original, second);

        assertTrue(original.isClosed());
        assertRefused(INVALID_HANDLE, () -> original.handOff(second.qualifier()), "closed");
        original.close();
        first.close();
        assertSame(passed.servicePoint(), second);
        assertEquals(passed.privateData(), Contents.bytes(56, 1));
        assertEquals(passed.remoteAddress(), local.adapter().address());

        passed.accept(remote.endpoint());
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
        assertEquals(local.endpoint().remoteQualifier(), OptionalLong.of(first.qualifier()));
        assertConnectionWorks();
    }

    @Test
    public void requestMayReturnToItsOwnServicePointAndBeRejected() {
        handOff(local.requestAt(remote.servicePoint()), remote.servicePoint()).reject(new byte[] {9});
        assertEquals(local.expect(PEER_REJECTED).privateData()[0], 9);
    }

    @Test
    public void eachServicePointTakesBackItsEndpointAndGivesTheNextItsOwn() {
        TestEndpoint first = remote.sibling();
        ConnectionRequest reserved = local.requestAt(first.reserve());
        ConnectionRequest tentative = handOff(reserved, remote.listenAndMakeEndpoints(options -> options));
        Endpoint made = tentative.endpoint().orElseThrow();
        assertEquals(first.endpoint().state(), UNCONNECTED);
        assertEquals(made.state(), TENTATIVE_CONNECTION_PENDING);

        ConnectionRequest plain = handOff(tentative, remote.servicePoint());
        assertTrue(made.isClosed());
        assertEquals(plain.endpoint(), Optional.empty());
        ConnectionRequest last = handOff(plain, remote.reserve());
        assertEquals(remote.endpoint().state(), PASSIVE_CONNECTION_PENDING);
        last.accept();
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void refusedHandOffLeavesTheRequestAndItsEndpoint() {
        PublicServicePoint closed = remote.listen(remote.events());
        PublicServicePoint full = remote.listen(remote.newDispatcher(1));
        local.sibling().startConnect(full);
        until("a request waits", () -> full.dispatcher().size() == 1);
        ReservedServicePoint usedUp = remote.sibling().reserve();
        local.sibling().requestAt(usedUp);
        ConnectionRequest request = local.requestAt(remote.reserve());
        long foreign = local.servicePoint().qualifier();
        closed.close();

        assertRefused(INVALID_PARAMETER, () -> request.handOff(closed.qualifier()), closed.qualifier());
        assertRefused(INVALID_PARAMETER, () -> request.handOff(0));
        // Where each adapter has qualifiers of its own, this qualifier may by chance be the remote side's too.
        if (attributes().supports(Capability.HOST_ADDRESSING)) {
            assertRefused(INVALID_PARAMETER, () -> request.handOff(foreign), foreign);
        }
        assertRefused(INVALID_STATE, () -> request.handOff(usedUp.qualifier()));
        assertRefused(QUEUE_FULL, () -> request.handOff(full.qualifier()));

        assertEquals(remote.endpoint().state(), PASSIVE_CONNECTION_PENDING);
        request.accept();
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
    }

    @Test
    public void acceptFailsIfThePeerLeftAfterTheHandOff() {
        ConnectionRequest passed =
                handOff(local.requestAt(remote.servicePoint()), remote.listen(remote.newDispatcher(1)));
        local.endpoint().disconnect();
        local.expectEnd(DISCONNECTED);
        passed.accept(remote.endpoint());
        remote.expectEnd(remote.endsOfALateAccept());
    }

    @Test
    public void closingTheNewDispatcherRejectsTheRequest() {
        PublicServicePoint second = remote.listen(remote.newDispatcher(1));
        local.requestAt(remote.servicePoint()).handOff(second.qualifier());
        second.dispatcher().close();
        local.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);
    }

    private ConnectionRequest handOff(ConnectionRequest request, ServicePoint target) {
        request.handOff(target.qualifier());
        return remote.own(Events.expect(target.dispatcher(), CONNECTION_REQUEST).request());
    }
}
