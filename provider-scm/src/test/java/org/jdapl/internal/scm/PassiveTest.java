package org.jdapl.internal.scm;

import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.expectThrows;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Listening to scripted peers. */
public class PassiveTest extends ScriptedPeerCase {
    private static final String NO_ALTERNATE = "00".repeat(28);

    private final List<CmRequest> requests = new ArrayList<>();
    private ConnectionManager.Listener listener;
    private long qualifier;

    @BeforeMethod
    public void listen() throws IOException {
        requests.clear();
        try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
            qualifier = qualifierOf(free);
        }
        listener = cm.listen(qualifier, requests::add);
        closeLater((Closeable) () -> listener.close());
    }

    /** Returns once the CM has accepted the TCP connection. */
    private Socket openPeerSocket() throws IOException {
        peer = prepare(new Socket(LOOPBACK, (int) qualifier + 1000));
        scheduler.next();
        return peer;
    }

    private CmRequest deliverRequest(byte[] request) throws IOException {
        openPeerSocket();
        send(request);
        scheduler.until(() -> !requests.isEmpty());
        assertEquals(requests.get(0).privateData(), hex("78797a"));
        return requests.remove(0);
    }

    private void accept(byte[] request) throws IOException {
        connection = deliverRequest(request).accept(owner, hex("616263"));
        assertEquals(owner.events, List.of());
    }

    private byte[] reply(String alternate) {
        return fromUs(2, 2, peer.getPort(), alternate);
    }

    private static byte[] cmRejectOf(byte[] request) {
        return Arrays.copyOf(patched(patched(request, 2, "0004"), 16, "0000"), 148);
    }

    @Test
    public void answersAsC() throws IOException {
        accept(fromC(9, 1, ""));
        expect(reply(NO_ALTERNATE));
        assertEquals(owner.params, params(OWN_FIRST, PEER_FIRST, 512, 2));
        trickle(hex(RTU));
        expectEvents(ESTABLISHED);
        assertEquals(scheduler.timers(), 0);
    }

    @DataProvider
    public Object[][] alternates() {
        String ours = alternate(0x34, PEER_ROUTABLE);
        return new Object[][] {
            {ours, true},
            {alternate(0x34, "20010db8 00000000 00000000 00000002"), false},
            {ours.replace("6a6401", "6a6402"), false}
        };
    }

    @Test(dataProvider = "alternates")
    public void answersOnlyAKnownMarkAndItsOwnFamily(String offered, boolean routable) throws IOException {
        accept(patched(fromC(9, 1, ""), ALTERNATE, offered));
        expect(reply(routable ? alternate(0x12, OWN_ROUTABLE) : NO_ALTERNATE));
        assertEquals(
                owner.params,
                routable ? params(OWN_ROUTABLE, PEER_ROUTABLE, 512, 2) : params(OWN_FIRST, PEER_FIRST, 512, 2));
    }

    @Test
    public void readsARequestByteByByte() throws IOException {
        openPeerSocket();
        trickle(fromC(9, 1, ""));
        assertEquals(requests.get(0).privateData(), hex("78797a"));
        assertEquals(requests.get(0).remoteAddress(), IaAddress.of(LOOPBACK));
    }

    @Test
    public void readsTheSecondAttemptOfCAndAnswersAsUsual() throws IOException {
        accept(fromC(9, 1, "7879"));
        expect(reply(NO_ALTERNATE));
        send(hex(RTU + MARKER));
        expectEvents(ESTABLISHED, DISCONNECTED);
    }

    @Test
    public void answersAnOldVersionWithALongHeader() throws IOException {
        accept(fromC(7, 1, "0000"));
        expect(Arrays.copyOf(fromUs(2, 3, peer.getPort(), NO_ALTERNATE), 148));
        expect(hex("0000 616263"));
    }

    @Test
    public void rejectsWithAnEcho() throws IOException {
        deliverRequest(fromC(9, 1, "")).reject(hex("07"));
        expect(Arrays.copyOf(patched(patched(fromC(9, 3, ""), 16, "0001"), 148, "07"), 149));
        expectEndOfStream();
    }

    @Test
    public void aCmRejectOfADatagramEndpointKeepsItsType() throws IOException {
        byte[] request = patched(fromC(9, 1, ""), 63, "04");
        openPeerSocket();
        send(request);
        scheduler.next();
        assertEquals(requests.get(0).serviceType(), ServiceType.DATAGRAM);
        requests.get(0).refuse();
        expect(cmRejectOf(request));
    }

    @Test
    public void refusesIfTheQueuePairFails() throws IOException {
        breakQueuePair();
        accept(fromC(9, 1, ""));
        expectEvents(ACCEPT_COMPLETION_ERROR);
        expect(cmRejectOf(fromC(9, 1, "")));
    }

    @Test
    public void repliesOnlyOnceTheQueuePairIsConnected() throws IOException {
        List<Runnable> later = new ArrayList<>();
        owner.whenConnected = later::add;
        accept(fromC(9, 1, ""));
        assertEquals(peer.getInputStream().available(), 0);
        later.get(0).run();
        expect(reply(NO_ALTERNATE));
    }

    @Test
    public void abandoningBeforeTheReplyRefuses() throws IOException {
        owner.whenConnected = task -> {};
        accept(fromC(9, 1, ""));
        connection.abandon();
        expect(cmRejectOf(fromC(9, 1, "")));
        expectEndOfStream();
    }

    @Test
    public void aLateAcceptFails() throws IOException {
        CmRequest request = deliverRequest(fromC(9, 1, ""));
        peer.close();
        scheduler.next();
        request.accept(owner, new byte[0]);
        assertEquals(owner.events, List.of());
        expectEvents(ACCEPT_COMPLETION_ERROR);
        assertNull(owner.params);
    }

    @Test
    public void onlyAConfirmationEstablishes() throws IOException {
        accept(fromC(9, 1, ""));
        send(hex(MARKER));
        expectEvents(ACCEPT_COMPLETION_ERROR);
    }

    @Test
    public void theWaitForAConfirmationEnds() throws IOException {
        accept(fromC(9, 1, ""));
        scheduler.advance(PassiveScmConnection.RTU_TIMEOUT_MILLIS);
        expectEvents(ACCEPT_COMPLETION_ERROR);
    }

    @DataProvider
    public Object[][] garbage() {
        return new Object[][] {
            {"GET / HTTP/1.1\r\n".getBytes(StandardCharsets.US_ASCII)},
            {fromC(5, 1, "0000")},
            {fromC(9, 2, "")},
            {fromC(9, 1, "000000")},
            {patched(fromC(9, 1, ""), 16, "ffff")},
            {patched(fromC(9, 1, ""), 40, "01")}
        };
    }

    @Test(dataProvider = "garbage")
    public void hangsUpOnGarbageAtOnce(byte[] bytes) throws IOException {
        openPeerSocket();
        send(bytes);
        scheduler.next();
        expectEndOfStream();
        assertEquals(requests, List.of());
        assertEquals(scheduler.timers(), 0);
    }

    @Test
    public void aSilentPeerHoldsUpNobodyAndIsDropped() throws IOException {
        Socket silent = openPeerSocket();
        trickle(hex("0009"));
        CmRequest later = deliverRequest(fromC(9, 1, ""));
        scheduler.advance(PassiveScmConnection.REQUEST_TIMEOUT_MILLIS);
        assertEquals(silent.getInputStream().read(), -1);
        later.accept(owner, hex("616263"));
        expect(reply(NO_ALTERNATE));
    }

    @Test
    public void pendingConnectionsAreLimitedAndTheOldestGoesFirst() throws IOException {
        Socket oldest = openPeerSocket();
        for (int i = 0; i < TcpListener.MAX_PENDING; i++) {
            openPeerSocket();
        }
        assertEquals(oldest.getInputStream().read(), -1);
        assertEquals(scheduler.timers(), TcpListener.MAX_PENDING);
        accept(fromC(9, 1, ""));
        expect(reply(NO_ALTERNATE));
    }

    @Test
    public void closingTheListenerRefusesRequestsAndDropsSilentPeers() throws IOException {
        Socket silent = openPeerSocket();
        openPeerSocket();
        send(fromC(9, 1, ""));
        listener.close();
        expect(cmRejectOf(fromC(9, 1, "")));
        assertEquals(silent.getInputStream().read(), -1);
        assertEquals(scheduler.timers(), 0);
    }

    @Test
    public void aHostThatFloodsLosesOnlyItsOwnPlaces() throws IOException {
        Socket slow = prepare(new Socket(LOOPBACK, (int) qualifier + 1000, InetAddress.getByName("127.0.0.2"), 0));
        scheduler.next();
        Socket oldestOfTheFlood = openPeerSocket();
        for (int i = 1; i < TcpListener.MAX_PENDING; i++) {
            openPeerSocket();
        }
        assertEquals(oldestOfTheFlood.getInputStream().read(), -1);
        slow.getOutputStream().write(fromC(9, 1, ""));
        scheduler.until(() -> !requests.isEmpty());
        assertEquals(requests.get(0).remoteAddress(), IaAddress.of("127.0.0.2"));
    }

    @Test
    public void aQualifierIsInUseExactlyUntilItsListenerCloses() throws IOException {
        accept(fromC(9, 1, ""));
        for (int round = 0; round < 200; round++) {
            DatException failure = expectThrows(DatException.class, () -> cm.listen(qualifier + 65_536, requests::add));
            assertEquals(failure.type(), ReturnType.CONN_QUAL_IN_USE);
            listener.close();
            listener.closed().join();
            listener = cm.listen(qualifier, requests::add);
        }
    }
}
