package org.jdapl.tests.interop;

import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Operation;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** How connections with a C program begin, fail and end, and the event that each side gets. */
@Test(dataProvider = "transports")
public final class ConnectionInterop {
    /** This text is as long as C's. */
    private static final String TEXT = "from jdapl: ZYXWVUTSRQPONMLKJIHGFEDCBA 9876543210 zyxwv";

    /** Long enough for the request to arrive first, also on an emulated machine. */
    private static final Duration SHORT_TIMEOUT = Duration.ofSeconds(3);

    private static final long COOKIE = 7;

    @DataProvider
    public static Object[] transports() {
        return Transport.SHARED_WITH_C.toArray();
    }

    /** With ucm and mcm, no kernel answers for a process that has gone. */
    @DataProvider
    public static Object[] transportsThatReportAnExit() {
        return Transport.SHARED_WITH_C.stream()
                .filter(transport -> transport == Transport.SCM || transport == Transport.CMA)
                .toArray();
    }

    public void cAcceptsAndWeDisconnect(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint();
                CPeer c = CPeer.listening(transport, "accept")) {
            connect(Peer.of(testEndpoint), c);
            disconnect(testEndpoint, c);
        }
    }

    public void weAcceptAndDisconnect(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint();
                CPeer c = CPeer.connecting(transport, testEndpoint.servicePoint(), TIMEOUT)) {
            accept(Peer.of(testEndpoint), c);
            disconnect(testEndpoint, c);
        }
    }

    public void cRejectsWithPrivateData(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint();
                CPeer c = CPeer.listening(transport, "reject")) {
            startConnect(testEndpoint, c.address(), c.qualifier(), TIMEOUT);
            c.expect(CONNECTION_REQUEST, TEXT);
            assertFromC(testEndpoint.expect(PEER_REJECTED).privateData());
        }
    }

    public void weRejectWithPrivateData(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint();
                CPeer c = CPeer.connecting(transport, testEndpoint.servicePoint(), TIMEOUT)) {
            requestOfC(testEndpoint).reject(bytes(TEXT));
            c.expectEnd(PEER_REJECTED, TEXT);
        }
    }

    /** C's mcm makes each of these attempts from the same port, with the same id. */
    @Test(dataProvider = "transports")
    public void cConnectsAgainAfterARejectAndAfterADisconnect(Transport transport)
            throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint();
                CPeer c = CPeer.connecting(
                        transport,
                        testEndpoint.adapter().address(),
                        testEndpoint.servicePoint().qualifier(),
                        TIMEOUT,
                        3)) {
            requestOfC(testEndpoint).reject(bytes(TEXT));
            c.expect(PEER_REJECTED, TEXT);

            accept(Peer.of(testEndpoint), c);
            testEndpoint.endpoint().disconnect();
            testEndpoint.expectEnd(DISCONNECTED);
            c.expect(DISCONNECTED, "");

            testEndpoint.useEndpoint(options -> options);
            accept(Peer.of(testEndpoint), c);
            disconnect(testEndpoint, c);
        }
    }

    @Test(dataProvider = "transportsThatReportAnExit")
    public void weFindNoListener(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint();
                CPeer c = CPeer.listening(transport, "accept")) {
            long qualifier = c.qualifier();
            c.kill();
            startConnect(testEndpoint, c.address(), qualifier, TIMEOUT);
            testEndpoint.expectEnd(NON_PEER_REJECTED);
        }
    }

    public void cFindsNoListener(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint()) {
            long qualifier = testEndpoint.servicePoint().qualifier();
            testEndpoint.servicePoint().close();
            try (CPeer c = CPeer.connecting(transport, testEndpoint.adapter().address(), qualifier, TIMEOUT, 1)) {
                c.expectEnd(NON_PEER_REJECTED, "");
            }
        }
    }

    public void weTimeOut(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint();
                CPeer c = CPeer.listening(transport, "ignore")) {
            long qualifier = c.qualifier();
            long start = System.nanoTime();
            startConnect(testEndpoint, c.address(), qualifier, SHORT_TIMEOUT);
            c.expect(CONNECTION_REQUEST, TEXT);
            testEndpoint.expectEnd(TIMED_OUT);
            assertTrue(System.nanoTime() - start >= SHORT_TIMEOUT.toNanos(), "it timed out early");
        }
    }

    @Test(dataProvider = "transportsThatReportAnExit")
    public void cTimesOutAndOurLateAcceptFails(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint();
                CPeer c = CPeer.connecting(transport, testEndpoint.servicePoint(), SHORT_TIMEOUT)) {
            ConnectionRequest request = requestOfC(testEndpoint);
            c.expectEnd(TIMED_OUT, "");
            request.accept(testEndpoint.endpoint());
            testEndpoint.expectEnd(ACCEPT_COMPLETION_ERROR);
        }
    }

    @Test(dataProvider = "transportsThatReportAnExit")
    public void cServerDies(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint();
                CPeer c = CPeer.listening(transport, "accept")) {
            connect(Peer.of(testEndpoint), c);
            survive(testEndpoint, c);
        }
    }

    @Test(dataProvider = "transportsThatReportAnExit")
    public void cClientDies(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint testEndpoint = transport.newTestEndpoint();
                CPeer c = CPeer.connecting(transport, testEndpoint.servicePoint(), TIMEOUT)) {
            accept(Peer.of(testEndpoint), c);
            survive(testEndpoint, c);
        }
    }

    /** One JVM has both roles, since each takes long to start. It has the same address as C, whose entry it opens. */
    @Test(dataProvider = "transportsThatReportAnExit")
    public void weDieAsClientAndAsServer(Transport transport) throws IOException, InterruptedException {
        PeerProcess ours = PeerProcess.start(transport.entry(), Map.of());
        try (CPeer server = CPeer.listening(transport, "accept");
                CPeer client = CPeer.connecting(transport, server.address(), ours.qualifier(), TIMEOUT, 1)) {
            accept(ours, client);
            ours.run(remote -> remote.useEndpoint(options -> options));
            connect(ours, server);
            ours.kill();
            server.expectEnd(DISCONNECTED, "");
            client.expectEnd(DISCONNECTED, "");
        } finally {
            ours.kill();
        }
    }

    private static void connect(Peer ours, CPeer c) throws InterruptedException {
        long qualifier = c.qualifier();
        byte[] address = c.address().toBytes();
        ours.run(remote -> {
            startConnect(remote, IaAddress.fromBytes(address), qualifier, TIMEOUT);
            assertFromC(remote.expect(ESTABLISHED).privateData());
        });
        c.expect(CONNECTION_REQUEST, TEXT);
        c.expect(ESTABLISHED, "");
        tradeMessages(ours, c);
    }

    private static void accept(Peer ours, CPeer c) throws InterruptedException {
        ours.run(remote -> {
            requestOfC(remote).accept(remote.endpoint(), bytes(TEXT));
            remote.expect(ESTABLISHED);
        });
        c.expect(ESTABLISHED, TEXT);
        tradeMessages(ours, c);
    }

    private static void tradeMessages(Peer ours, CPeer c) throws InterruptedException {
        ours.run(remote -> {
            byte[] message = new byte[bytes(CPeer.TEXT).length];
            remote.receive(TestEndpoint.MEMORY, COOKIE);
            remote.expectSuccess(Operation.RECEIVE, COOKIE, message.length);
            remote.memory().get(0, message);
            assertFromC(message);
            remote.memory().put(0, bytes(TEXT));
            remote.send(bytes(TEXT).length, COOKIE);
            remote.expectSuccess(Operation.SEND, COOKIE, bytes(TEXT).length);
        });
        c.expectMessage(TEXT);
    }

    private static void disconnect(TestEndpoint testEndpoint, CPeer c) throws InterruptedException {
        testEndpoint.endpoint().disconnect();
        testEndpoint.expectEnd(DISCONNECTED);
        c.expectEnd(DISCONNECTED, "");
    }

    private static void survive(TestEndpoint testEndpoint, CPeer c) {
        testEndpoint.receive(TestEndpoint.MEMORY, COOKIE);
        Marker.assertComesFirst(testEndpoint, testEndpoint);
        c.kill();
        Events.assertFlushed(testEndpoint.awaitEnd(DISCONNECTED), Operation.RECEIVE, COOKIE);
    }

    private static void startConnect(TestEndpoint testEndpoint, IaAddress address, long qualifier, Duration timeout) {
        testEndpoint.endpoint().connect(address, qualifier, timeout, bytes(TEXT));
    }

    private static ConnectionRequest requestOfC(TestEndpoint testEndpoint) {
        ConnectionRequest request = testEndpoint.nextRequest();
        assertFromC(request.privateData());
        return request;
    }

    /** On cma, zeros pad the data. */
    private static void assertFromC(byte[] data) {
        byte[] sent = bytes(CPeer.TEXT);
        assertEquals(data, Arrays.copyOf(sent, Math.max(sent.length, data.length)), "the data from C");
    }

    private static byte[] bytes(String text) {
        return (text + '\0').getBytes(StandardCharsets.US_ASCII);
    }
}
