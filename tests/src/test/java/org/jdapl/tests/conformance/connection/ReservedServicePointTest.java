package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.EndpointState.CONNECTED;
import static org.jdapl.dat.EndpointState.PASSIVE_CONNECTION_PENDING;
import static org.jdapl.dat.EndpointState.RESERVED;
import static org.jdapl.dat.EndpointState.UNCONNECTED;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISPATCHER_OVERFLOW;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.ReturnType.CONN_QUAL_IN_USE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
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
        Endpoint endpoint = remote.endpoint();
        remote.receive(8, 1);
        ReservedServicePoint listener = remote.reserve();
        assertSame(listener.endpoint(), endpoint);
        assertSame(listener.adapter(), remote.adapter());
        assertEquals(endpoint.state(), RESERVED);

        ConnectionRequest request = local.requestAt(listener);
        assertEquals(endpoint.state(), PASSIVE_CONNECTION_PENDING);
        assertSame(request.servicePoint(), listener);
        assertEquals(request.endpoint(), Optional.of(endpoint));
        request.accept(new byte[] {7});
        remote.expect(ESTABLISHED);
        assertEquals(local.expect(ESTABLISHED).privateData()[0], 7);

        listener.close();
        local.send(8, 2);
        remote.expectSuccess(RECEIVE, 1, 8);
    }

    @Test
    public void laterRequestsAreRefusedAlsoAfterAReject() {
        ReservedServicePoint listener = remote.reserve();
        ConnectionRequest request = local.requestAt(listener);
        assertRequestRejected(listener);
        request.reject();
        local.expectEnd(PEER_REJECTED);
        assertRequestRejected(listener);
        Events.assertEmpty(listener.dispatcher());
    }

    @Test
    public void rejectFreesTheEndpointAndKeepsItsReceives() {
        remote.receive(8, 1);
        ReservedServicePoint listener = remote.reserve();
        local.requestAt(listener).reject();
        local.expectEnd(PEER_REJECTED);
        assertEquals(remote.endpoint().state(), UNCONNECTED);

        // The first service point has no more claim on the endpoint.
        ReservedServicePoint second = remote.reserve();
        listener.close();
        assertEquals(remote.endpoint().state(), RESERVED);
        local.useDepth(4);
        local.requestAt(second).accept(remote.endpoint());
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
        local.send(8, 2);
        remote.expectSuccess(RECEIVE, 1, 8);
    }

    @Test
    public void closingBeforeARequestFreesTheEndpointAndTheQualifier() {
        ReservedServicePoint listener = remote.reserve();
        listener.close();
        assertEquals(remote.endpoint().state(), UNCONNECTED);
        assertRequestRejected(listener);

        local.requestAt(remote.adapter().createPublicServicePoint(listener.qualifier(), listener.dispatcher()))
                .accept(remote.endpoint());
        remote.expect(ESTABLISHED);
    }

    @Test
    public void requestOutlivesItsServicePoint() {
        ReservedServicePoint listener = remote.reserve();
        ConnectionRequest request = local.requestAt(listener);
        listener.close();
        assertEquals(remote.endpoint().state(), PASSIVE_CONNECTION_PENDING);
        request.accept();
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void closingTheEndpointClosesTheServicePointAndItsRequest() {
        ReservedServicePoint listener = remote.reserve();
        ConnectionRequest request = local.requestAt(listener);
        remote.endpoint().close();
        assertTrue(listener.isClosed());
        assertRefused(INVALID_HANDLE, request::accept, "closed");
        local.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);
    }

    @Test
    public void closingTheDispatcherOfAQueuedRequestFreesTheEndpoint() {
        ReservedServicePoint listener = remote.reserve();
        local.startConnect(listener);
        until("the request is queued", () -> listener.dispatcher().size() == 1);
        listener.dispatcher().close();
        assertTrue(listener.isClosed());
        assertEquals(remote.endpoint().state(), UNCONNECTED);
        local.expectEnd(PEER_REJECTED, NON_PEER_REJECTED);
    }

    @Test
    public void requestThatDoesNotFitLeavesTheReservation() {
        ReservedServicePoint listener = remote.reserve();
        listener.dispatcher().resize(1);
        local.sibling().startConnect(remote.listen(listener.dispatcher()));
        until("a request waits", () -> listener.dispatcher().size() == 1);
        assertRequestRejected(listener);
        remote.expectAsync(DISPATCHER_OVERFLOW);
        assertEquals(remote.endpoint().state(), RESERVED);

        remote.own(Events.expect(listener.dispatcher(), CONNECTION_REQUEST).request());
        local.requestAt(listener).accept();
        remote.expect(ESTABLISHED);
    }

    @Test
    public void secondServicePointCannotTakeOverTheQualifier() {
        ReservedServicePoint first = remote.reserve();
        long qualifier = first.qualifier();
        TestEndpoint rival = remote.sibling();
        assertRefused(
                CONN_QUAL_IN_USE,
                () -> remote.adapter().createReservedServicePoint(qualifier, rival.events(), rival.endpoint()),
                qualifier);
        assertRefused(
                CONN_QUAL_IN_USE,
                () -> remote.adapter().createPublicServicePoint(qualifier, rival.events()),
                qualifier);

        assertEquals(rival.endpoint().state(), UNCONNECTED);
        assertEquals(local.requestAt(first).endpoint(), Optional.of(remote.endpoint()));
    }

    @Test
    public void reservedEndpointAndItsRequestServeNothingElse() {
        ReservedServicePoint listener = remote.reserve();
        assertRefused(INVALID_STATE, remote::reserve, RESERVED);
        assertRefused(INVALID_STATE, () -> remote.startConnect(local.servicePoint()), RESERVED);
        assertRefused(INVALID_STATE, remote.endpoint()::reset, RESERVED);
        ConnectionRequest otherRequest = local.sibling().requestAt(remote.servicePoint());
        assertRefused(INVALID_STATE, () -> otherRequest.accept(remote.endpoint()), RESERVED);

        ConnectionRequest request = local.requestAt(listener);
        assertRefused(INVALID_STATE, () -> otherRequest.accept(remote.endpoint()), PASSIVE_CONNECTION_PENDING);
        assertRefused(INVALID_STATE, () -> remote.send(8, 1), PASSIVE_CONNECTION_PENDING);
        assertRefused(INVALID_PARAMETER, () -> request.accept(remote.sibling().endpoint()), "endpoint");
        request.accept();
        remote.expect(ESTABLISHED);
    }

    @Test
    public void unfitEndpointIsNotReserved() {
        assertRefused(
                INVALID_PARAMETER,
                () -> remote.adapter().createReservedServicePoint(0, remote.events(), remote.endpoint()),
                "qualifier");
        assertEquals(remote.endpoint().state(), UNCONNECTED);
        local.connect(remote);
        assertRefused(INVALID_STATE, remote::reserve, CONNECTED);
        remote.endpoint().close();
        assertRefused(INVALID_HANDLE, remote::reserve, "closed");
        remote.useEndpoint(local.sibling().endpoint());
        assertRefused(INVALID_HANDLE, remote::reserve, "adapter");
        require(Capability.DATAGRAMS);
        remote.useEndpoint(options -> options.serviceType(ServiceType.DATAGRAM));
        assertRefused(INVALID_PARAMETER, remote::reserve, "datagram");
    }
}
