package org.jdapl.tests.conformance.datagram;

import static org.jdapl.dat.Capability.DATAGRAM_CONNECT;
import static org.jdapl.dat.Endpoint.DATAGRAM_HEADER_BYTES;
import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.LISTENER_RESOLVED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.EventType.REQUESTER_RESOLVED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.MODEL_NOT_SUPPORTED;
import static org.jdapl.dat.ServiceType.DATAGRAM;
import static org.jdapl.dat.ServiceType.RELIABLE;
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Datagram endpoints that learn of each other by connect and accept. */
@Test(groups = {Groups.CM, Groups.SMOKE})
public final class DatagramResolutionTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public DatagramResolutionTest(String entry) {
        super(entry);
    }

    @Test
    public void connectWorksOrIsRefusedAsTheAdapterDeclares() {
        AddressHandle peer = Datagrams.pair(near, far);
        if (attributes().supports(DATAGRAM_CONNECT)) {
            assertResolves();
        } else {
            assertRefused(MODEL_NOT_SUPPORTED, () -> near.dial(far.servicePoint()), "datagram");
            Datagrams.assertArrives(near, peer, far, 8);
        }
    }

    @Test
    public void eachSideGetsAHandleAndThePrivateDataOfTheOther() {
        useEndpoints();
        byte[] question = Contents.bytes(attributes().maxPrivateDataSize(), 1);
        byte[] answer = Contents.bytes(33, 2);
        connect(question);
        ConnectionRequest request = far.nextRequest();
        assertEquals(request.serviceType(), DATAGRAM);
        assertEquals(request.privateData(), question);
        assertEquals(near.endpoint().state(), EndpointState.UNCONNECTED);
        request.accept(far.endpoint(), answer);
        assertTrue(request.isClosed());
        Event atNear = near.expect(LISTENER_RESOLVED);
        Event atFar = far.expect(REQUESTER_RESOLVED);
        assertEquals(atNear.privateData(), answer);
        assertEquals(atFar.privateData(), question);
        assertEquals(
                atNear.remoteQualifier(), OptionalLong.of(far.servicePoint().qualifier()));
        assertEquals(atFar.remoteQualifier(), OptionalLong.empty());
        assertEquals(atNear.addressHandle().address(), far.endpoint().localAddress());
        assertEquals(atFar.addressHandle().address(), near.endpoint().localAddress());
        assertSame(atNear.addressHandle().zone(), near.zone());
        assertTrue(
                Datagrams.assertArrives(near, atNear.addressHandle(), far, 100).isFrom(atFar.addressHandle()));
        for (TestEndpoint side : List.of(near, far)) {
            assertEquals(side.endpoint().state(), EndpointState.UNCONNECTED);
            assertEquals(side.endpoint().counters().get(Counter.CONNECTIONS), 1);
        }
        near.endpoint().close();
        Events.assertEmpty(near.events());
        assertFalse(atNear.addressHandle().isClosed());
        Marker.assertComesFirst(far, near);
    }

    @Test
    public void rejectEndsOnlyTheAttempt() {
        useEndpoints();
        near.receive(100, 1);
        near.dial(far.servicePoint());
        far.nextRequest().reject(Contents.bytes(20, 1));
        assertEquals(expectFailedAttempt(PEER_REJECTED).privateData(), Contents.bytes(20, 1));
        assertEquals(near.endpoint().outstandingReceives(), 1);
        Datagrams.send(far, Datagrams.handle(far, near), 8, 2);
        near.expectSuccess(RECEIVE, 1, DATAGRAM_HEADER_BYTES + 8);
        assertResolves();
    }

    @Test
    public void qualifierWithNoListenerRejects() {
        useEndpoints();
        PublicServicePoint gone = far.listen(far.events());
        long qualifier = gone.qualifier();
        gone.close();
        near.endpoint().connect(far.adapter().address(), qualifier, PATIENCE);
        expectFailedAttempt(NON_PEER_REJECTED);
        assertResolves();
    }

    @Test
    public void unansweredAttemptTimesOutAndLeavesAnotherUnderWay() {
        useEndpoints();
        near.dial(far.servicePoint());
        ConnectionRequest patient = far.nextRequest();
        long silent = far.listen(far.newDispatcher(4)).qualifier();
        long start = System.nanoTime();
        near.endpoint().connect(far.adapter().address(), silent, QUIET);
        expectFailedAttempt(TIMED_OUT);
        assertTrue(System.nanoTime() - start >= QUIET.toNanos(), "it timed out early");
        patient.accept(far.endpoint());
        assertHandlesWork();
    }

    @Test
    public void acceptFailsOnceTheRequesterIsClosed() {
        useEndpoints();
        near.dial(far.servicePoint());
        ConnectionRequest request = far.nextRequest();
        near.endpoint().close();
        near.expect(DISCONNECTED);
        request.accept(far.endpoint());
        far.expect(ACCEPT_COMPLETION_ERROR);
        Datagrams.use(near);
        assertResolves();
    }

    @Test
    public void datagramRequestIsNotAcceptedOntoAReliableEndpoint() {
        useEndpoints();
        near.dial(far.servicePoint());
        ConnectionRequest request = far.nextRequest();
        Endpoint reliable = far.zone().createEndpoint(far.events());
        assertRefused(INVALID_HANDLE, () -> request.accept(reliable), "datagram");
        assertEquals(reliable.state(), EndpointState.UNCONNECTED);
        request.accept(far.endpoint());
        assertHandlesWork();
    }

    @Test
    public void reliableRequestIsNotAcceptedOntoADatagramEndpoint() {
        Endpoint datagrams = Datagrams.use(far);
        near.dial(far.servicePoint());
        ConnectionRequest request = far.nextRequest();
        assertEquals(request.serviceType(), RELIABLE);
        assertRefused(INVALID_HANDLE, () -> request.accept(datagrams), "datagram");
        request.accept(far.useDepth(4));
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
    }

    @Test
    public void servicePointThatMakesEndpointsRefusesDatagramRequests() {
        useEndpoints();
        EndpointOptions reliable = EndpointOptions.builder(far.events()).build();
        near.dial(far.adapter().createPublicServicePoint(far.events(), far.zone(), reliable));
        expectFailedAttempt(NON_PEER_REJECTED);
        Events.assertEmpty(far.events());
    }

    @Test
    public void manyAttemptsOfOneEndpointEachEndWithOneEvent() {
        useEndpoints();
        int count = 12;
        for (int i = 0; i < count; i++) {
            connect(new byte[] {(byte) i});
        }
        ConnectionRequest[] requests = new ConnectionRequest[count];
        for (int i = 0; i < count; i++) {
            ConnectionRequest request = far.nextRequest();
            requests[request.privateData()[0]] = request;
        }
        List<Endpoint> listeners = List.of(far.endpoint(), Datagrams.use(far));
        for (int i = count - 1; i >= 0; i--) {
            if (i % 3 == 2) {
                requests[i].reject(new byte[] {(byte) i});
            } else {
                requests[i].accept(listeners.get(i % 3), new byte[] {(byte) i});
            }
        }
        Set<Integer> answered = new HashSet<>();
        Set<Integer> confirmed = new HashSet<>();
        for (int i = 0; i < count; i++) {
            Event event = near.expect(LISTENER_RESOLVED, PEER_REJECTED);
            int attempt = event.privateData()[0];
            assertTrue(answered.add(attempt), "a second event for attempt " + attempt);
            assertEquals(event.type() == PEER_REJECTED, attempt % 3 == 2);
            if (event.type() == LISTENER_RESOLVED) {
                assertEquals(
                        event.addressHandle().address(),
                        listeners.get(attempt % 3).localAddress());
                Event accepted = Events.expect(far.events(), REQUESTER_RESOLVED);
                assertTrue(confirmed.add((int) accepted.privateData()[0]));
                assertSame(accepted.endpoint(), listeners.get(accepted.privateData()[0] % 3));
            }
        }
        Marker.assertComesFirst(near, far);
        Events.assertEmpty(far.events());
    }

    private void useEndpoints() {
        Capabilities.require(near, DATAGRAM_CONNECT);
        Datagrams.use(near);
        Datagrams.use(far);
    }

    private void connect(byte[] privateData) {
        near.endpoint().connect(far.adapter().address(), far.servicePoint().qualifier(), PATIENCE, privateData);
    }

    private Event expectFailedAttempt(EventType type) {
        Event event = near.expect(type);
        assertFalse(event.reason().isBlank());
        assertEquals(near.endpoint().state(), EndpointState.UNCONNECTED);
        assertEquals(near.endpoint().counters().get(Counter.FAILED_ATTEMPTS), 1);
        return event;
    }

    private void assertResolves() {
        near.dial(far.servicePoint());
        far.nextRequest().accept(far.endpoint());
        assertHandlesWork();
    }

    private void assertHandlesWork() {
        AddressHandle toFar = near.expect(LISTENER_RESOLVED).addressHandle();
        AddressHandle toNear = far.expect(REQUESTER_RESOLVED).addressHandle();
        assertTrue(Datagrams.assertArrives(near, toFar, far, 100).isFrom(toNear));
        assertTrue(Datagrams.assertArrives(far, toNear, near, 100).isFrom(toFar));
    }
}
