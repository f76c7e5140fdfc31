package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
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
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.PATIENCE;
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
        String own = near.adapter().address().toString();
        assertEquals(near.endpoint().state(), EndpointState.UNCONNECTED);
        assertEquals(near.endpoint().remoteAddress(), Optional.empty());
        near.dial(peer);
        assertEquals(near.endpoint().state(), EndpointState.ACTIVE_CONNECTION_PENDING);
        assertEquals(near.endpoint().remoteAddress(), Optional.of(address));
        peer.run(side -> {
            ConnectionRequest request = side.nextRequest();
            assertSame(request.servicePoint(), side.servicePoint());
            assertEquals(request.remoteAddress(), IaAddress.of(own));
            request.accept(side.endpoint());
            assertTrue(request.isClosed());
            assertEquals(side.endpoint().remoteAddress(), Optional.of(IaAddress.of(own)));
            assertEquals(side.expect(ESTABLISHED).privateData(), new byte[0]);
            assertEquals(side.endpoint().state(), EndpointState.CONNECTED);
        });
        until("it is connected, with its event unread", () -> near.endpoint().state() == EndpointState.CONNECTED);
        Event established = near.events().poll().orElseThrow();
        Events.assertType(established, ESTABLISHED);
        assertEquals(established.reason(), "");
        assertEquals(near.endpoint().remoteAddress(), Optional.of(address));
    }

    @Test(dataProvider = "privateDataSizes")
    public void requestAndAcceptCarryPrivateData(int size) {
        byte[] question = privateData(size, 1);
        byte[] answer = privateData(size, 2);
        byte[] reused = question.clone();
        near.endpoint().connect(peer.address(), peer.qualifier(), PATIENCE, reused);
        Arrays.fill(reused, (byte) 0);
        peer.run(side -> {
            Event event = Events.expect(side.servicePoint().dispatcher(), CONNECTION_REQUEST);
            assertPrivateData(side, event.privateData(), question);
            Arrays.fill(event.request().privateData(), (byte) 0);
            event.request().accept(side.endpoint(), answer);
            assertPrivateData(side, event.request().privateData(), question);
        });
        Event established = near.expect(ESTABLISHED);
        Arrays.fill(established.privateData(), (byte) 0);
        assertPrivateData(near, established.privateData(), answer);
    }

    @Test(dataProvider = "privateDataSizes")
    public void rejectCarriesPrivateData(int size) {
        byte[] answer = privateData(size, 3);
        near.dial(peer);
        peer.run(side -> {
            ConnectionRequest request = side.nextRequest();
            request.reject(answer);
            assertTrue(request.isClosed());
        });
        assertPrivateData(near, near.expect(PEER_REJECTED).privateData(), answer);
    }

    @Test
    public void closingARequestRejectsItAndFlushesEarlyReceives() {
        near.receive(8, 1);
        near.receive(8, 2);
        near.dial(peer);
        peer.run(side -> side.nextRequest().close());
        Events.assertFlushed(near.awaitEnd(PEER_REJECTED), RECEIVE, 1, 2);
    }

    @Test
    public void qualifierWithNoListenerRejects() {
        long qualifier = peer.qualifier();
        peer.run(side -> side.servicePoint().close());
        near.receive(8, 1);
        near.endpoint().connect(peer.address(), qualifier, PATIENCE);
        Events.assertFlushed(near.awaitEnd(NON_PEER_REJECTED), RECEIVE, 1);
    }

    @Test
    public void unansweredRequestTimesOutAndALateAcceptFails() {
        // The request has to get there before the timeout, however slow the machine is.
        long start = System.nanoTime();
        near.connect(peer);
        Duration timeout =
                Duration.ofNanos(System.nanoTime() - start).multipliedBy(3).plusMillis(200);
        near.useDepth(4);
        near.receive(8, 1);
        start = System.nanoTime();
        near.endpoint().connect(peer.address(), peer.qualifier(), timeout);
        Events.assertFlushed(near.awaitEnd(TIMED_OUT), RECEIVE, 1);
        assertTrue(System.nanoTime() - start >= timeout.toNanos(), "it timed out early");
        peer.run(side -> assertAcceptFails(side, side.nextRequest()));
        peer.run(side -> Events.assertEmpty(side.servicePoint().dispatcher()));
        Events.assertEmpty(near.events());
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
            near.endpoint().connect(host, qualifier, PATIENCE);
        } else {
            assertRefused(INVALID_ADDRESS, () -> near.endpoint().connect(host, qualifier, PATIENCE), host);
            near.dial(peer);
        }
        peer.run(TestEndpoint::accept);
        near.expect(ESTABLISHED);
    }

    @Test
    public void qualifierBelongsToTheHostOrElseToTheAdapter() {
        long qualifier = peer.qualifier();
        EventDispatcher requests = near.newDispatcher(4);
        if (attributes().supports(Capability.HOST_ADDRESSING)) {
            assertRefused(
                    CONN_QUAL_IN_USE, () -> near.adapter().createPublicServicePoint(qualifier, requests), qualifier);
            peer.run(side -> side.servicePoint().close());
            near.dial(near.adapter().createPublicServicePoint(qualifier, requests));
            Events.expect(requests, CONNECTION_REQUEST).request().close();
        } else {
            near.adapter().createPublicServicePoint(qualifier, requests);
            near.connect(peer);
            Events.assertEmpty(requests);
        }
    }

    @Test
    public void establishedComesBeforeTheFirstCompletion() {
        for (int round = 0; round < 5; round++) {
            near.useDepth(4);
            near.dial(peer);
            peer.run(side -> {
                side.useDepth(4);
                side.receive(8, 1);
                side.nextRequest().accept(side.endpoint());
            });
            near.expect(ESTABLISHED);
            near.send(8, 2);
            near.expectSuccess(SEND, 2, 8);
            peer.run(side -> {
                side.expect(ESTABLISHED);
                side.expectSuccess(RECEIVE, 1, 8);
            });
        }
    }

    @Test
    public void passiveSideMaySendFirst() {
        near.receive(8, 1);
        near.dial(peer);
        peer.run(side -> {
            side.accept();
            side.send(8, 2);
            side.expectSuccess(SEND, 2, 8);
        });
        near.expect(ESTABLISHED);
        near.expectSuccess(RECEIVE, 1, 8);
    }

    private void assertAbandons(Consumer<Endpoint> abandon) {
        near.receive(8, 1);
        near.dial(peer);
        peer.run(side -> until(
                "the request is there", () -> side.servicePoint().dispatcher().size() == 1));
        abandon.accept(near.endpoint());
        Events.assertFlushed(near.awaitEnd(DISCONNECTED), RECEIVE, 1);
        peer.run(side -> assertAcceptFails(side, side.nextRequest()));
        Events.assertEmpty(near.events());
    }

    private static void assertAcceptFails(TestEndpoint side, ConnectionRequest request) {
        side.useDepth(4);
        side.receive(8, 2);
        request.accept(side.endpoint());
        Events.assertFlushed(side.awaitEnd(ACCEPT_COMPLETION_ERROR), RECEIVE, 2);
    }

    private byte[] privateData(int size, long seed) {
        return Contents.bytes(Math.min(size, attributes().maxPrivateDataSize()), seed);
    }

    private static void assertPrivateData(TestEndpoint side, byte[] actual, byte[] sent) {
        boolean exact = side.adapter().attributes().supports(Capability.EXACT_PRIVATE_DATA);
        assertEquals(actual, exact ? sent : Arrays.copyOf(sent, Math.max(sent.length, actual.length)));
    }
}
