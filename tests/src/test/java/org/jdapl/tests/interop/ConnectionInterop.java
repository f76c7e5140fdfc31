package org.jdapl.tests.interop;

import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.CONNECTION_REQUEST;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.jdapl.dat.ConnectionRequest;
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
    /** As long as C's. */
    private static final String TEXT = "from jdapl: ZYXWVUTSRQPONMLKJIHGFEDCBA 9876543210 zyxwv";

    /** Long enough for the request to arrive first, also on an emulated machine. */
    private static final Duration SHORT_TIMEOUT = Duration.ofSeconds(3);

    private static final long COOKIE = 7;

    @DataProvider
    public static Object[] transports() {
        return Transport.SHARED_WITH_C.toArray();
    }

    public void cAcceptsAndWeDisconnect(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint side = transport.newSide();
                CPeer c = CPeer.listening(transport, "accept")) {
            connect(Peer.of(side), c);
            disconnect(side, c);
        }
    }

    public void weAcceptAndDisconnect(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint side = transport.newSide();
                CPeer c = CPeer.connecting(transport, side.servicePoint().qualifier(), PATIENCE)) {
            accept(Peer.of(side), c);
            disconnect(side, c);
        }
    }

    public void cRejectsWithPrivateData(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint side = transport.newSide();
                CPeer c = CPeer.listening(transport, "reject")) {
            dial(side, c.qualifier(), PATIENCE);
            c.expect(CONNECTION_REQUEST, TEXT);
            assertFromC(side.expect(PEER_REJECTED).privateData());
        }
    }

    public void weRejectWithPrivateData(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint side = transport.newSide();
                CPeer c = CPeer.connecting(transport, side.servicePoint().qualifier(), PATIENCE)) {
            requestOfC(side).reject(bytes(TEXT));
            c.expectEnd(PEER_REJECTED, TEXT);
        }
    }

    public void weFindNoListener(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint side = transport.newSide();
                CPeer c = CPeer.listening(transport, "accept")) {
            long qualifier = c.qualifier();
            c.kill();
            dial(side, qualifier, PATIENCE);
            side.expectEnd(NON_PEER_REJECTED);
        }
    }

    public void cFindsNoListener(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint side = transport.newSide()) {
            long qualifier = side.servicePoint().qualifier();
            side.servicePoint().close();
            try (CPeer c = CPeer.connecting(transport, qualifier, PATIENCE)) {
                c.expectEnd(NON_PEER_REJECTED, "");
            }
        }
    }

    public void weTimeOut(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint side = transport.newSide();
                CPeer c = CPeer.listening(transport, "ignore")) {
            long qualifier = c.qualifier();
            long start = System.nanoTime();
            dial(side, qualifier, SHORT_TIMEOUT);
            c.expect(CONNECTION_REQUEST, TEXT);
            side.expectEnd(TIMED_OUT);
            assertTrue(System.nanoTime() - start >= SHORT_TIMEOUT.toNanos(), "it timed out early");
        }
    }

    public void cTimesOutAndOurLateAcceptFails(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint side = transport.newSide();
                CPeer c = CPeer.connecting(transport, side.servicePoint().qualifier(), SHORT_TIMEOUT)) {
            ConnectionRequest request = requestOfC(side);
            c.expectEnd(TIMED_OUT, "");
            request.accept(side.endpoint());
            side.expectEnd(ACCEPT_COMPLETION_ERROR);
        }
    }

    public void cServerDies(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint side = transport.newSide();
                CPeer c = CPeer.listening(transport, "accept")) {
            connect(Peer.of(side), c);
            survive(side, c);
        }
    }

    public void cClientDies(Transport transport) throws IOException, InterruptedException {
        try (TestEndpoint side = transport.newSide();
                CPeer c = CPeer.connecting(transport, side.servicePoint().qualifier(), PATIENCE)) {
            accept(Peer.of(side), c);
            survive(side, c);
        }
    }

    /** One JVM has both roles, since each takes long to start. */
    public void weDieAsClientAndAsServer(Transport transport) throws IOException, InterruptedException {
        PeerProcess ours = PeerProcess.start(transport.entry(), Map.of());
        try (CPeer server = CPeer.listening(transport, "accept");
                CPeer client = CPeer.connecting(transport, ours.qualifier(), PATIENCE)) {
            accept(ours, client);
            ours.run(side -> side.useEndpoint(options -> options));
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
        ours.run(side -> {
            dial(side, qualifier, PATIENCE);
            assertFromC(side.expect(ESTABLISHED).privateData());
        });
        c.expect(CONNECTION_REQUEST, TEXT);
        c.expect(ESTABLISHED, "");
        tradeMessages(ours, c);
    }

    private static void accept(Peer ours, CPeer c) throws InterruptedException {
        ours.run(side -> {
            requestOfC(side).accept(side.endpoint(), bytes(TEXT));
            side.expect(ESTABLISHED);
        });
        c.expect(ESTABLISHED, TEXT);
        tradeMessages(ours, c);
    }

    private static void tradeMessages(Peer ours, CPeer c) throws InterruptedException {
        ours.run(side -> {
            byte[] message = new byte[bytes(CPeer.TEXT).length];
            side.receive(TestEndpoint.MEMORY, COOKIE);
            side.expectSuccess(Operation.RECEIVE, COOKIE, message.length);
            side.memory().get(0, message);
            assertFromC(message);
            side.memory().put(0, bytes(TEXT));
            side.send(bytes(TEXT).length, COOKIE);
            side.expectSuccess(Operation.SEND, COOKIE, bytes(TEXT).length);
        });
        c.expectMessage(TEXT);
    }

    private static void disconnect(TestEndpoint side, CPeer c) throws InterruptedException {
        side.endpoint().disconnect();
        side.expectEnd(DISCONNECTED);
        c.expectEnd(DISCONNECTED, "");
    }

    private static void survive(TestEndpoint side, CPeer c) {
        side.receive(TestEndpoint.MEMORY, COOKIE);
        Marker.assertComesFirst(side, side);
        c.kill();
        Events.assertFlushed(side.awaitEnd(DISCONNECTED), Operation.RECEIVE, COOKIE);
    }

    /** C's listener has opened the same entry, so it has our address. */
    private static void dial(TestEndpoint side, long qualifier, Duration timeout) {
        side.endpoint().connect(side.adapter().address(), qualifier, timeout, bytes(TEXT));
    }

    private static ConnectionRequest requestOfC(TestEndpoint side) {
        ConnectionRequest request = side.nextRequest();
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
