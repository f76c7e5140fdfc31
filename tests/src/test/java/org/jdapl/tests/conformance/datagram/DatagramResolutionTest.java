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
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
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
        AddressHandle peer = Datagrams.pair(local, remote);
        if (attributes().supports(DATAGRAM_CONNECT)) {
            assertResolves();
        } else {
            assertRefused(MODEL_NOT_SUPPORTED, () -> local.startConnect(remote.servicePoint()), "datagram");
            Datagrams.assertArrives(local, peer, remote, 8);
        }
    }

    @Test
    public void eachSideGetsAHandleAndThePrivateDataOfTheOther() {
        useEndpoints();
        byte[] question = Contents.bytes(attributes().maxPrivateDataSize(), 1);
        byte[] answer = Contents.bytes(33, 2);
        connect(question);
        ConnectionRequest request = remote.nextRequest();
        assertEquals(request.serviceType(), DATAGRAM);
        assertEquals(request.privateData(), question);
        assertEquals(local.endpoint().state(), EndpointState.UNCONNECTED);
        request.accept(remote.endpoint(), answer);
        assertTrue(request.isClosed());
        Event atLocal = local.expect(LISTENER_RESOLVED);
        Event atRemote = remote.expect(REQUESTER_RESOLVED);
        assertEquals(atLocal.privateData(), answer);
        assertEquals(atRemote.privateData(), question);
        assertEquals(
                atLocal.remoteQualifier(), OptionalLong.of(remote.servicePoint().qualifier()));
        assertEquals(atRemote.remoteQualifier(), OptionalLong.empty());
        assertEquals(atLocal.addressHandle().address(), remote.endpoint().localAddress());
        assertEquals(atRemote.addressHandle().address(), local.endpoint().localAddress());
        assertSame(atLocal.addressHandle().zone(), local.zone());
        assertTrue(Datagrams.assertArrives(local, atLocal.addressHandle(), remote, 100)
                .isFrom(atRemote.addressHandle()));
        for (TestEndpoint testEndpoint : List.of(local, remote)) {
            assertEquals(testEndpoint.endpoint().state(), EndpointState.UNCONNECTED);
            assertEquals(testEndpoint.endpoint().counters().get(Counter.CONNECTIONS), 1);
        }
        local.endpoint().close();
        Events.assertEmpty(local.events());
        assertFalse(atLocal.addressHandle().isClosed());
        Marker.assertComesFirst(remote, local);
    }

    @Test
    public void rejectEndsOnlyTheAttempt() {
        useEndpoints();
        local.receive(100, 1);
        local.startConnect(remote.servicePoint());
        remote.nextRequest().reject(Contents.bytes(20, 1));
        assertEquals(expectFailedAttempt(PEER_REJECTED).privateData(), Contents.bytes(20, 1));
        assertEquals(local.endpoint().outstandingReceives(), 1);
        Datagrams.send(remote, Datagrams.handle(remote, local), 8, 2);
        local.expectSuccess(RECEIVE, 1, DATAGRAM_HEADER_BYTES + 8);
        assertResolves();
    }

    @Test
    public void qualifierWithNoListenerRejects() {
        useEndpoints();
        PublicServicePoint gone = remote.listen(remote.events());
        long qualifier = gone.qualifier();
        gone.close();
        local.endpoint().connect(remote.adapter().address(), qualifier, TIMEOUT);
        expectFailedAttempt(NON_PEER_REJECTED);
        assertResolves();
    }

    @Test
    public void unansweredAttemptTimesOutAndLeavesAnotherUnderWay() {
        useEndpoints();
        local.startConnect(remote.servicePoint());
        ConnectionRequest pending = remote.nextRequest();
        long silent = remote.listen(remote.newDispatcher(4)).qualifier();
        long start = System.nanoTime();
        local.endpoint().connect(remote.adapter().address(), silent, QUIET);
        expectFailedAttempt(TIMED_OUT);
        assertTrue(System.nanoTime() - start >= QUIET.toNanos(), "it timed out early");
        pending.accept(remote.endpoint());
        assertHandlesWork();
    }

    @Test
    public void acceptFailsOnceTheRequesterIsClosed() {
        useEndpoints();
        local.startConnect(remote.servicePoint());
        ConnectionRequest request = remote.nextRequest();
        local.endpoint().close();
        local.expect(DISCONNECTED);
        request.accept(remote.endpoint());
        remote.expect(ACCEPT_COMPLETION_ERROR);
        Datagrams.use(local);
        assertResolves();
    }

    @Test
    public void datagramRequestIsNotAcceptedOntoAReliableEndpoint() {
        useEndpoints();
        local.startConnect(remote.servicePoint());
        ConnectionRequest request = remote.nextRequest();
        Endpoint reliable = remote.zone().createEndpoint(remote.events());
        assertRefused(INVALID_HANDLE, () -> request.accept(reliable), "datagram");
        assertEquals(reliable.state(), EndpointState.UNCONNECTED);
        request.accept(remote.endpoint());
        assertHandlesWork();
    }

    @Test
    public void reliableRequestIsNotAcceptedOntoADatagramEndpoint() {
        Endpoint datagrams = Datagrams.use(remote);
        local.startConnect(remote.servicePoint());
        ConnectionRequest request = remote.nextRequest();
        assertEquals(request.serviceType(), RELIABLE);
        assertRefused(INVALID_HANDLE, () -> request.accept(datagrams), "datagram");
        request.accept(remote.useDepth(4));
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
    }

    @Test
    public void servicePointThatMakesEndpointsRefusesDatagramRequests() {
        useEndpoints();
        EndpointOptions reliable = EndpointOptions.builder(remote.events()).build();
        local.startConnect(remote.adapter().createPublicServicePoint(remote.events(), remote.zone(), reliable));
        expectFailedAttempt(NON_PEER_REJECTED);
        Events.assertEmpty(remote.events());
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
            ConnectionRequest request = remote.nextRequest();
            requests[request.privateData()[0]] = request;
        }
        List<Endpoint> listeners = List.of(remote.endpoint(), Datagrams.use(remote));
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
            Event event = local.expect(LISTENER_RESOLVED, PEER_REJECTED);
            int attempt = event.privateData()[0];
            assertTrue(answered.add(attempt), "a second event for attempt " + attempt);
            assertEquals(event.type() == PEER_REJECTED, attempt % 3 == 2);
            if (event.type() == LISTENER_RESOLVED) {
                assertEquals(
                        event.addressHandle().address(),
                        listeners.get(attempt % 3).localAddress());
                Event accepted = Events.expect(remote.events(), REQUESTER_RESOLVED);
                assertTrue(confirmed.add((int) accepted.privateData()[0]));
                assertSame(accepted.endpoint(), listeners.get(accepted.privateData()[0] % 3));
            }
        }
        Marker.assertComesFirst(local, remote);
        Events.assertEmpty(remote.events());
    }

    private void useEndpoints() {
        Capabilities.require(local, DATAGRAM_CONNECT);
        Datagrams.use(local);
        Datagrams.use(remote);
    }

    private void connect(byte[] privateData) {
        local.endpoint()
                .connect(remote.adapter().address(), remote.servicePoint().qualifier(), TIMEOUT, privateData);
    }

    private Event expectFailedAttempt(EventType type) {
        Event event = local.expect(type);
        assertFalse(event.reason().isBlank());
        assertEquals(local.endpoint().state(), EndpointState.UNCONNECTED);
        assertEquals(local.endpoint().counters().get(Counter.FAILED_ATTEMPTS), 1);
        return event;
    }

    private void assertResolves() {
        local.startConnect(remote.servicePoint());
        remote.nextRequest().accept(remote.endpoint());
        assertHandlesWork();
    }

    private void assertHandlesWork() {
        AddressHandle toRemote = local.expect(LISTENER_RESOLVED).addressHandle();
        AddressHandle toLocal = remote.expect(REQUESTER_RESOLVED).addressHandle();
        assertTrue(Datagrams.assertArrives(local, toRemote, remote, 100).isFrom(toLocal));
        assertTrue(Datagrams.assertArrives(remote, toLocal, local, 100).isFrom(toRemote));
    }
}
