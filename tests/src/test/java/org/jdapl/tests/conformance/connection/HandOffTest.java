package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.EndpointState.PASSIVE_CONNECTION_PENDING;
import static org.jdapl.dat.EndpointState.TENTATIVE_CONNECTION_PENDING;
import static org.jdapl.dat.EndpointState.UNCONNECTED;
import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.dat.ReturnType.QUEUE_FULL;
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.PATIENCE;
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
        PublicServicePoint first = far.servicePoint();
        PublicServicePoint second = far.listen(far.newDispatcher(1));
        near.endpoint().connect(far.adapter().address(), first.qualifier(), PATIENCE, Contents.bytes(56, 1));
        ConnectionRequest original = far.nextRequest();
        ConnectionRequest passed = handOff(original, second);

        assertTrue(original.isClosed());
        assertRefused(INVALID_HANDLE, () -> original.handOff(second.qualifier()), "closed");
        original.close();
        first.close();
        assertSame(passed.servicePoint(), second);
        assertEquals(passed.privateData(), Contents.bytes(56, 1));
        assertEquals(passed.remoteAddress(), near.adapter().address());

        passed.accept(far.endpoint());
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
        assertEquals(near.endpoint().remoteQualifier(), OptionalLong.of(first.qualifier()));
        assertConnectionWorks();
    }

    @Test
    public void requestMayReturnToItsOwnServicePointAndBeRejected() {
        handOff(near.requestAt(far.servicePoint()), far.servicePoint()).reject(new byte[] {9});
        assertEquals(near.expect(PEER_REJECTED).privateData()[0], 9);
    }

    @Test
    public void eachServicePointTakesBackItsEndpointAndGivesTheNextItsOwn() {
        TestEndpoint first = far.sibling();
        ConnectionRequest reserved = near.requestAt(first.reserve());
        ConnectionRequest tentative = handOff(reserved, far.listenAndMakeEndpoints(options -> options));
        Endpoint made = tentative.endpoint().orElseThrow();
        assertEquals(first.endpoint().state(), UNCONNECTED);
        assertEquals(made.state(), TENTATIVE_CONNECTION_PENDING);

        ConnectionRequest plain = handOff(tentative, far.servicePoint());
        assertTrue(made.isClosed());
        assertEquals(plain.endpoint(), Optional.empty());
        ConnectionRequest last = handOff(plain, far.reserve());
        assertEquals(far.endpoint().state(), PASSIVE_CONNECTION_PENDING);
        last.accept();
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void refusedHandOffLeavesTheRequestAndItsEndpoint() {
        PublicServicePoint closed = far.listen(far.events());
        PublicServicePoint full = far.listen(far.newDispatcher(1));
        full.dispatcher().postSoftwareEvent(1);
        ReservedServicePoint usedUp = far.sibling().reserve();
        near.sibling().requestAt(usedUp);
        ConnectionRequest request = near.requestAt(far.reserve());
        long foreign = near.servicePoint().qualifier();
        closed.close();

        assertRefused(INVALID_PARAMETER, () -> request.handOff(closed.qualifier()), closed.qualifier());
        assertRefused(INVALID_PARAMETER, () -> request.handOff(0));
        // Where each adapter has qualifiers of its own, this one may by chance be the far side's too.
        if (attributes().supports(Capability.HOST_ADDRESSING)) {
            assertRefused(INVALID_PARAMETER, () -> request.handOff(foreign), foreign);
        }
        assertRefused(INVALID_STATE, () -> request.handOff(usedUp.qualifier()));
        assertRefused(QUEUE_FULL, () -> request.handOff(full.qualifier()));

        assertEquals(far.endpoint().state(), PASSIVE_CONNECTION_PENDING);
        request.accept();
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
    }

    @Test
    public void acceptFailsIfThePeerLeftAfterTheHandOff() {
        ConnectionRequest passed = handOff(near.requestAt(far.servicePoint()), far.listen(far.newDispatcher(1)));
        near.endpoint().disconnect();
        near.expectEnd(DISCONNECTED);
        passed.accept(far.endpoint());
        far.expectEnd(ACCEPT_COMPLETION_ERROR);
    }

    @Test
    public void closingTheNewDispatcherRejectsTheRequest() {
        PublicServicePoint second = far.listen(far.newDispatcher(1));
        near.requestAt(far.servicePoint()).handOff(second.qualifier());
        second.dispatcher().close();
        near.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);
    }

    private ConnectionRequest handOff(ConnectionRequest request, ServicePoint target) {
        request.handOff(target.qualifier());
        return far.own(Events.expect(target.dispatcher(), CONNECTION_REQUEST).request());
    }
}
