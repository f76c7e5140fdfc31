package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.EndpointState.CONNECTED;
import static org.jdapl.dat.EndpointState.PASSIVE_CONNECTION_PENDING;
import static org.jdapl.dat.EndpointState.RESERVED;
import static org.jdapl.dat.EndpointState.UNCONNECTED;
import static org.jdapl.dat.EventType.DISPATCHER_OVERFLOW;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.ReturnType.CONN_QUAL_IN_USE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.util.Optional;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.ReservedServicePoint;
import org.jdapl.dat.ServiceType;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Listening for one request, for one endpoint. */
@Test(groups = Groups.CM)
public final class ReservedServicePointTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public ReservedServicePointTest(String entry) {
        super(entry);
    }

    @Test
    public void requestComesWithTheReservedEndpointAndConnectsIt() {
        Endpoint endpoint = far.endpoint();
        far.receive(8, 1);
        ReservedServicePoint listener = far.reserve();
        assertSame(listener.endpoint(), endpoint);
        assertSame(listener.adapter(), far.adapter());
        assertEquals(endpoint.state(), RESERVED);

        ConnectionRequest request = near.requestAt(listener);
        assertEquals(endpoint.state(), PASSIVE_CONNECTION_PENDING);
        assertSame(request.servicePoint(), listener);
        assertEquals(request.endpoint(), Optional.of(endpoint));
        request.accept(new byte[] {7});
        far.expect(ESTABLISHED);
        assertEquals(near.expect(ESTABLISHED).privateData()[0], 7);

        listener.close();
        near.send(8, 2);
        far.expectSuccess(RECEIVE, 1, 8);
    }

    @Test
    public void laterRequestsAreRefusedAlsoAfterAReject() {
        ReservedServicePoint listener = far.reserve();
        ConnectionRequest request = near.requestAt(listener);
        assertTurnedAway(listener);
        request.reject();
        near.expectEnd(PEER_REJECTED);
        assertTurnedAway(listener);
        Events.assertEmpty(listener.dispatcher());
    }

    @Test
    public void rejectFreesTheEndpointAndKeepsItsReceives() {
        far.receive(8, 1);
        ReservedServicePoint listener = far.reserve();
        near.requestAt(listener).reject();
        near.expectEnd(PEER_REJECTED);
        assertEquals(far.endpoint().state(), UNCONNECTED);

        // The first service point has no more claim on it.
        ReservedServicePoint second = far.reserve();
        listener.close();
        assertEquals(far.endpoint().state(), RESERVED);
        near.useDepth(4);
        near.requestAt(second).accept(far.endpoint());
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
        near.send(8, 2);
        far.expectSuccess(RECEIVE, 1, 8);
    }

    @Test
    public void closingBeforeARequestFreesTheEndpointAndTheQualifier() {
        ReservedServicePoint listener = far.reserve();
        listener.close();
        assertEquals(far.endpoint().state(), UNCONNECTED);
        assertTurnedAway(listener);

        near.requestAt(far.adapter().createPublicServicePoint(listener.qualifier(), listener.dispatcher()))
                .accept(far.endpoint());
        far.expect(ESTABLISHED);
    }

    @Test
    public void requestOutlivesItsServicePoint() {
        ReservedServicePoint listener = far.reserve();
        ConnectionRequest request = near.requestAt(listener);
        listener.close();
        assertEquals(far.endpoint().state(), PASSIVE_CONNECTION_PENDING);
        request.accept();
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void closingTheEndpointClosesTheServicePointAndItsRequest() {
        ReservedServicePoint listener = far.reserve();
        ConnectionRequest request = near.requestAt(listener);
        far.endpoint().close();
        assertTrue(listener.isClosed());
        assertRefused(INVALID_HANDLE, request::accept, "closed");
        near.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);
    }

    @Test
    public void closingTheDispatcherOfAQueuedRequestFreesTheEndpoint() {
        ReservedServicePoint listener = far.reserve();
        near.dial(listener);
        until("the request is queued", () -> listener.dispatcher().size() == 1);
        listener.dispatcher().close();
        assertTrue(listener.isClosed());
        assertEquals(far.endpoint().state(), UNCONNECTED);
        near.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);
    }

    @Test
    public void requestThatDoesNotFitLeavesTheReservation() {
        ReservedServicePoint listener = far.reserve();
        listener.dispatcher().resize(1);
        listener.dispatcher().postSoftwareEvent(1);
        assertTurnedAway(listener);
        far.expectAsync(DISPATCHER_OVERFLOW);
        assertEquals(far.endpoint().state(), RESERVED);

        Events.expectSoftware(listener.dispatcher(), 1);
        near.requestAt(listener).accept();
        far.expect(ESTABLISHED);
    }

    @Test
    public void secondServicePointCannotTakeOverTheQualifier() {
        ReservedServicePoint first = far.reserve();
        long qualifier = first.qualifier();
        TestEndpoint rival = far.sibling();
        assertRefused(
                CONN_QUAL_IN_USE,
                () -> far.adapter().createReservedServicePoint(qualifier, rival.events(), rival.endpoint()),
                qualifier);
        assertRefused(
                CONN_QUAL_IN_USE, () -> far.adapter().createPublicServicePoint(qualifier, rival.events()), qualifier);

        assertEquals(rival.endpoint().state(), UNCONNECTED);
        assertEquals(near.requestAt(first).endpoint(), Optional.of(far.endpoint()));
    }

    @Test
    public void reservedEndpointAndItsRequestServeNothingElse() {
        ReservedServicePoint listener = far.reserve();
        assertRefused(INVALID_STATE, far::reserve, RESERVED);
        assertRefused(INVALID_STATE, () -> far.dial(near.servicePoint()), RESERVED);
        assertRefused(INVALID_STATE, far.endpoint()::reset, RESERVED);
        ConnectionRequest stranger = near.sibling().requestAt(far.servicePoint());
        assertRefused(INVALID_STATE, () -> stranger.accept(far.endpoint()), RESERVED);

        ConnectionRequest request = near.requestAt(listener);
        assertRefused(INVALID_STATE, () -> stranger.accept(far.endpoint()), PASSIVE_CONNECTION_PENDING);
        assertRefused(INVALID_STATE, () -> far.send(8, 1), PASSIVE_CONNECTION_PENDING);
        assertRefused(INVALID_PARAMETER, () -> request.accept(far.sibling().endpoint()), "endpoint");
        request.accept();
        far.expect(ESTABLISHED);
    }

    @Test
    public void unfitEndpointIsNotReserved() {
        assertRefused(
                INVALID_PARAMETER,
                () -> far.adapter().createReservedServicePoint(0, far.events(), far.endpoint()),
                "qualifier");
        assertEquals(far.endpoint().state(), UNCONNECTED);
        near.connect(far);
        assertRefused(INVALID_STATE, far::reserve, CONNECTED);
        far.endpoint().close();
        assertRefused(INVALID_HANDLE, far::reserve, "closed");
        far.useEndpoint(near.sibling().endpoint());
        assertRefused(INVALID_HANDLE, far::reserve, "adapter");
        require(Capability.DATAGRAMS);
        far.useEndpoint(options -> options.serviceType(ServiceType.DATAGRAM));
        assertRefused(INVALID_PARAMETER, far::reserve, "datagram");
    }
}
