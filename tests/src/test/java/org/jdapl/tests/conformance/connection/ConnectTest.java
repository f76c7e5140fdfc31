package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.CONN_QUAL_IN_USE;
import static org.jdapl.dat.ReturnType.INVALID_ADDRESS;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.support.Cards;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Connection attempts and their outcomes. */
@Test(groups = {Groups.CM, Groups.SMOKE})
public final class ConnectTest extends PeerCase {
    @Factory(dataProvider = "placements")
    public ConnectTest(String entry, Placement placement) {
        super(entry, placement);
    }

    /** The last size stands for the adapter's maximum. */
    @DataProvider
    public static Object[] privateDataSizes() {
        return new Object[] {0, 1, 56, Integer.MAX_VALUE};
    }

    @Test
    public void acceptConnectsBothEnds() {
        IaAddress address = peer.address();
        String own = local.adapter().address().toString();
        assertEquals(local.endpoint().state(), EndpointState.UNCONNECTED);
        assertEquals(local.endpoint().remoteAddress(), Optional.empty());
        local.startConnect(peer);
        assertEquals(local.endpoint().state(), EndpointState.ACTIVE_CONNECTION_PENDING);
        assertEquals(local.endpoint().remoteAddress(), Optional.of(address));
        peer.run(remote -> {
            ConnectionRequest request = remote.nextRequest();
            assertSame(request.servicePoint(), remote.servicePoint());
            assertEquals(request.remoteAddress(), IaAddress.of(own));
            request.accept(remote.endpoint());
            assertTrue(request.isClosed());
            assertEquals(remote.endpoint().remoteAddress(), Optional.of(IaAddress.of(own)));
            assertEquals(remote.expect(ESTABLISHED).privateData(), new byte[0]);
            assertEquals(remote.endpoint().state(), EndpointState.CONNECTED);
        });
        until("it is connected, with its event unread", () -> local.endpoint().state() == EndpointState.CONNECTED);
        Event established = local.events().poll().orElseThrow();
        Events.assertType(established, ESTABLISHED);
        assertEquals(established.reason(), "");
        assertEquals(local.endpoint().remoteAddress(), Optional.of(address));
    }

    @Test(dataProvider = "privateDataSizes")
    public void requestAndAcceptCarryPrivateData(int size) {
        byte[] question = privateData(size, 1);
        byte[] answer = privateData(size, 2);
        byte[] reused = question.clone();
        local.endpoint().connect(peer.address(), peer.qualifier(), TIMEOUT, reused);
        Arrays.fill(reused, (byte) 0);
        peer.run(remote -> {
            Event event = Events.expect(remote.servicePoint().dispatcher(), CONNECTION_REQUEST);
            assertPrivateData(remote, event.privateData(), question);
            Arrays.fill(event.request().privateData(), (byte) 0);
            event.request().accept(remote.endpoint(), answer);
            assertPrivateData(remote, event.request().privateData(), question);
        });
        Event established = local.expect(ESTABLISHED);
        Arrays.fill(established.privateData(), (byte) 0);
        assertPrivateData(local, established.privateData(), answer);
    }

    @Test(dataProvider = "privateDataSizes")
    public void rejectCarriesPrivateData(int size) {
        byte[] answer = privateData(size, 3);
        local.startConnect(peer);
        peer.run(remote -> {
            ConnectionRequest request = remote.nextRequest();
            request.reject(answer);
            assertTrue(request.isClosed());
        });
        assertPrivateData(local, local.expect(PEER_REJECTED).privateData(), answer);
    }

    @Test
    public void closingARequestRejectsItAndFlushesEarlyReceives() {
        local.receive(8, 1);
        local.receive(8, 2);
        local.startConnect(peer);
        peer.run(remote -> remote.nextRequest().close());
        Events.assertFlushed(local.awaitEnd(PEER_REJECTED), RECEIVE, 1, 2);
    }

    @Test
    public void qualifierWithNoListenerRejects() {
        long qualifier = peer.qualifier();
        peer.run(remote -> remote.servicePoint().close());
        local.receive(8, 1);
        local.endpoint().connect(peer.address(), qualifier, TIMEOUT);
        Events.assertFlushed(local.awaitEnd(NON_PEER_REJECTED), RECEIVE, 1);
    }

    @Test
    public void unansweredRequestTimesOutAndALateAcceptFails() {
        // The request has to get there before the timeout, however slow the machine is.
        long start = System.nanoTime();
        local.connect(peer);
        Duration timeout =
                Duration.ofNanos(System.nanoTime() - start).multipliedBy(3).plusMillis(200);
        local.useDepth(4);
        local.receive(8, 1);
        start = System.nanoTime();
        local.endpoint().connect(peer.address(), peer.qualifier(), timeout);
        Events.assertFlushed(local.awaitEnd(TIMED_OUT), RECEIVE, 1);
        assertTrue(System.nanoTime() - start >= timeout.toNanos(), "it timed out early");
        peer.run(remote -> assertAcceptFails(remote, remote.nextRequest()));
        peer.run(remote -> Events.assertEmpty(remote.servicePoint().dispatcher()));
        Events.assertEmpty(local.events());
    }

    @Test
    public void disconnectAbandonsAnAttempt() {
        assertAbandons(Endpoint::disconnect);
    }

    @Test
    public void closeAbandonsAnAttempt() {
        assertAbandons(Endpoint::close);
    }

    @Test
    public void hostNameIsEnoughWhereTheAdapterSaysSo() {
        IaAddress own = peer.address();
        IaAddress host = IaAddress.of(own.isFabric() ? "localhost" : own.host().getHostAddress());
        long qualifier = peer.qualifier();
        if (attributes().supports(Capability.HOST_ADDRESSING)) {
            local.endpoint().connect(host, qualifier, TIMEOUT);
        } else {
            assertRefused(INVALID_ADDRESS, () -> local.endpoint().connect(host, qualifier, TIMEOUT), host);
            local.startConnect(peer);
        }
        peer.run(TestEndpoint::accept);
        local.expect(ESTABLISHED);
    }

    @Test
    public void qualifierBelongsToTheHostOrElseToTheAdapter() {
        long qualifier = peer.qualifier();
        EventDispatcher requests = local.newDispatcher(4);
        if (attributes().supports(Capability.HOST_ADDRESSING)) {
            assertRefused(
                    CONN_QUAL_IN_USE, () -> local.adapter().createPublicServicePoint(qualifier, requests), qualifier);
            peer.run(remote -> remote.servicePoint().close());
            local.startConnect(local.adapter().createPublicServicePoint(qualifier, requests));
            Events.expect(requests, CONNECTION_REQUEST).request().close();
        } else {
            local.adapter().createPublicServicePoint(qualifier, requests);
            local.connect(peer);
            Events.assertEmpty(requests);
        }
    }

    @Test
    public void establishedComesBeforeTheFirstCompletion() {
        for (int round = 0; round < 5; round++) {
            local.useDepth(4);
            local.startConnect(peer);
            peer.run(remote -> {
                remote.useDepth(4);
                remote.receive(8, 1);
                remote.nextRequest().accept(remote.endpoint());
            });
            local.expect(ESTABLISHED);
            local.send(8, 2);
            local.expectSuccess(SEND, 2, 8);
            peer.run(remote -> {
                remote.expect(ESTABLISHED);
                remote.expectSuccess(RECEIVE, 1, 8);
            });
        }
    }

    @Test
    public void passiveSideMaySendFirst() {
        local.receive(8, 1);
        local.startConnect(peer);
        boolean siw = Cards.isSiw(attributes());
        if (siw) {
            // siw takes a message that arrives along with the accept for a broken accept.
            peer.run(TestEndpoint::accept);
            until("it is connected", () -> local.events().size() == 1);
        }
        peer.run(remote -> {
            if (!siw) {
                remote.accept();
            }
            remote.send(8, 2);
            remote.expectSuccess(SEND, 2, 8);
        });
        local.expect(ESTABLISHED);
        local.expectSuccess(RECEIVE, 1, 8);
    }

    private void assertAbandons(Consumer<Endpoint> abandon) {
        local.receive(8, 1);
        local.startConnect(peer);
        peer.run(remote -> until(
                "the request is there", () -> remote.servicePoint().dispatcher().size() == 1));
        abandon.accept(local.endpoint());
        Events.assertFlushed(local.awaitEnd(DISCONNECTED), RECEIVE, 1);
        peer.run(remote -> assertAcceptFails(remote, remote.nextRequest()));
        Events.assertEmpty(local.events());
    }

    private static void assertAcceptFails(TestEndpoint testEndpoint, ConnectionRequest request) {
        testEndpoint.useDepth(4);
        testEndpoint.receive(8, 2);
        request.accept(testEndpoint.endpoint());
        Events.assertFlushed(testEndpoint.awaitEnd(testEndpoint.endsOfALateAccept()), RECEIVE, 2);
    }

    private byte[] privateData(int size, long seed) {
        return Contents.bytes(Math.min(size, attributes().maxPrivateDataSize()), seed);
    }

    private static void assertPrivateData(TestEndpoint testEndpoint, byte[] actual, byte[] sent) {
        boolean exact = testEndpoint.adapter().attributes().supports(Capability.EXACT_PRIVATE_DATA);
        assertEquals(actual, exact ? sent : Arrays.copyOf(sent, Math.max(sent.length, actual.length)));
    }
}
