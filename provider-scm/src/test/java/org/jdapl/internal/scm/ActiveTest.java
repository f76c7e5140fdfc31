package org.jdapl.internal.scm;

import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.EventType.UNREACHABLE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Connecting to a scripted listener, and disconnecting from it. */
public class ActiveTest extends ScriptedPeerCase {
    private byte[] request;

    private void connectToPeer() throws IOException {
        ServerSocket server = closeLater(new ServerSocket(0, 1, LOOPBACK));
        connection = cm.connect(owner, IaAddress.of(LOOPBACK), qualifierOf(server), hex("616263"));
        peer = prepare(server.accept());
        scheduler.until(() -> unreadByPeer() > 0);
        request = peer.getInputStream().readNBytes(151);
    }

    private void establish(byte[] reply) throws IOException {
        connectToPeer();
        send(reply);
        expectEvents(ESTABLISHED);
        assertEquals(owner.data, hex("78797a"));
    }

    private void establish() throws IOException {
        establish(fromC(9, 2, ""));
        expect(hex(RTU));
    }

    private int unreadByPeer() {
        try {
            return peer.getInputStream().available();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    public void speaksAsCAndUsesTheFirstGidWithIt() throws IOException {
        establish();
        assertEquals(request, fromUs(1, 3, peer.getPort(), alternate(0x12, OWN_ROUTABLE)));
        assertEquals(owner.params, params(OWN_FIRST, PEER_FIRST, 512, 2));
        assertEquals(scheduler.timers(), 0);
    }

    @Test
    public void usesTheRoutableGidIfTheReplyDoes() throws IOException {
        establish(patched(fromC(9, 2, ""), ALTERNATE, alternate(0x34, PEER_ROUTABLE)));
        assertEquals(owner.params, params(OWN_ROUTABLE, PEER_ROUTABLE, 512, 2));
    }

    @Test
    public void namesTheRoutableGidFirstIfThereIsNoOther() throws IOException {
        hasFirstGid = false;
        connectToPeer();
        assertEquals(Arrays.copyOfRange(request, 44, 60), hex(OWN_ROUTABLE));
    }

    @Test
    public void readsAReplyByteByByte() throws IOException {
        connectToPeer();
        trickle(fromC(9, 2, ""));
        expectEvents(ESTABLISHED);
        assertEquals(owner.data, hex("78797a"));
    }

    @DataProvider
    public Object[][] versions() {
        return new Object[][] {{6, "0000", 1024, 8}, {7, "0000", 1024, 2}, {8, "", 1024, 2}, {10, "", 512, 2}};
    }

    @Test(dataProvider = "versions")
    public void readsOnlyTheFieldsOfTheReplysVersion(int version, String padding, int mtu, int reads)
            throws IOException {
        establish(fromC(version, 2, padding));
        expect(hex("%04x0005".formatted(version)));
        assertEquals(owner.params, params(OWN_FIRST, PEER_FIRST, mtu, reads));
    }

    @Test
    public void anEchoWithDataIsTheApplicationsReject() throws IOException {
        connectToPeer();
        send(patched(request, 2, "0003"));
        expectEvents(PEER_REJECTED);
        assertEquals(owner.data, hex("616263"));
        expectEndOfStream();
    }

    @DataProvider
    public Object[][] badAnswers() {
        return new Object[][] {
            {fromC(9, 4, ""), "could not take"},
            {fromC(9, 1, ""), "operation"},
            {fromC(5, 2, "0000"), "version"},
            {patched(fromC(9, 2, ""), 16, "0045"), "private data"},
            {patched(fromC(9, 2, ""), 32, "06"), "MTU"},
            {Arrays.copyOf(fromC(9, 2, ""), 150), "closed the socket"},
            {
                "SSH-2.0-Example\r\n".getBytes(StandardCharsets.US_ASCII),
                "does not speak the scm provider's protocol: it sent 'SSH-2.0-Example..'"
            },
            {"no".getBytes(StandardCharsets.US_ASCII), "after sending only 'no'"},
            {new byte[0], "closed the socket"}
        };
    }

    @Test(dataProvider = "badAnswers")
    public void anyOtherAnswerIsANonPeerReject(byte[] answer, String cause) throws IOException {
        connectToPeer();
        send(answer);
        peer.close();
        expectEvents(NON_PEER_REJECTED);
        assertTrue(owner.reason.contains(cause), owner.reason);
    }

    @Test
    public void noListenerIsReportedAfterTheCall() throws IOException {
        connectToClosedPort();
        expectEvents(NON_PEER_REJECTED);
        assertTrue(owner.reason.endsWith(" of 127.0.0.1 refused the connection"), owner.reason);
    }

    @Test
    public void aListenerOfAnotherManagerIsNamed() throws IOException {
        CompletableFuture<Optional<IaAddress>> lookUp = connectAndLookUp();
        lookUp.complete(Optional.of(IaAddress.ofFabric(1, 2, new byte[16], 0x1_0004)));
        expectEvents(NON_PEER_REJECTED);
        assertTrue(owner.reason.contains("does not use the SCM provider, but MCM"), owner.reason);
        assertEquals(scheduler.timers(), 0);
    }

    @Test
    public void aSilentDirectoryHoldsUpARefusalOnlyBriefly() throws IOException {
        CompletableFuture<Optional<IaAddress>> lookUp = connectAndLookUp();
        scheduler.advance(ActiveScmConnection.LOOK_UP_MILLIS);
        expectEvents(NON_PEER_REJECTED);
        assertTrue(owner.reason.contains("refused the connection"), owner.reason);
        assertTrue(lookUp.isCancelled());
    }

    private CompletableFuture<Optional<IaAddress>> connectAndLookUp() throws IOException {
        CompletableFuture<Optional<IaAddress>> lookUp = new CompletableFuture<>();
        directory = RecordingEndpoint.stub(QualifierDirectory.class, Map.of("lookUp", () -> lookUp));
        connectToClosedPort();
        scheduler.until(() -> scheduler.timers() > 0);
        return lookUp;
    }

    private void connectToClosedPort() throws IOException {
        // A socket that is bound but does not listen keeps others off the port.
        Socket holder = closeLater(new Socket());
        holder.bind(new InetSocketAddress(LOOPBACK, 0));
        cm.connect(owner, IaAddress.of(LOOPBACK), holder.getLocalPort() - 1000L, new byte[0]);
        assertEquals(owner.events, List.of());
    }

    @Test
    public void aQueuePairThatFailsIsNotConfirmed() throws IOException {
        breakQueuePair();
        connectToPeer();
        send(fromC(9, 2, ""));
        expectEvents(UNREACHABLE);
        assertTrue(owner.reason.contains("no such GID"), owner.reason);
        expectEndOfStream();
    }

    private Runnable replyWhileTheQueuePairConnects() throws IOException {
        List<Runnable> later = new ArrayList<>();
        owner.whenConnected = later::add;
        connectToPeer();
        send(fromC(9, 2, ""));
        scheduler.until(() -> !later.isEmpty());
        assertEquals(unreadByPeer(), 0);
        expectEvents();
        return later.get(0);
    }

    @Test
    public void confirmsOnlyOnceTheQueuePairIsConnected() throws IOException {
        replyWhileTheQueuePairConnects().run();
        expect(hex(RTU));
        peer.close();
        expectEvents(ESTABLISHED, DISCONNECTED);
    }

    @Test
    public void aPeerThatLeavesWhileTheQueuePairConnectsEndsTheAttempt() throws IOException {
        Runnable connected = replyWhileTheQueuePairConnects();
        send(hex(MARKER));
        expectEvents(NON_PEER_REJECTED);
        connected.run();
        expectEvents(NON_PEER_REJECTED);
        expectEndOfStream();
    }

    @Test
    public void abandoningAnAttemptJustCloses() throws IOException {
        connectToPeer();
        assertTrue(connection.waitingFor().endsWith("of 127.0.0.1, and nothing came back"), connection.waitingFor());
        connection.abandon();
        expectEndOfStream();
        expectEvents();
    }

    @Test
    public void aDisconnectEndsWithThePeersCloseAndNotItsMarker() throws IOException {
        establish();
        connection.disconnect();
        expect(hex(MARKER));
        expectEndOfStream();
        trickle(hex(MARKER));
        expectEvents(ESTABLISHED);
        peer.close();
        expectEvents(ESTABLISHED, DISCONNECTED);
        assertEquals(scheduler.timers(), 0);
    }

    @Test
    public void aSilentPeerHoldsUpADisconnectOnlyBriefly() throws IOException {
        establish();
        connection.disconnect();
        scheduler.advance(ScmConnection.DISCONNECT_TIMEOUT_MILLIS - 1);
        expectEvents(ESTABLISHED);
        scheduler.advance(1);
        expectEvents(ESTABLISHED, DISCONNECTED);
    }

    @Test
    public void theOwnerStopsBeforeAMarkerIsAnswered() throws IOException {
        establish();
        owner.onEnd = () -> assertEquals(unreadByPeer(), 0);
        send(hex(MARKER));
        expectEvents(ESTABLISHED, DISCONNECTED);
        expect(hex(MARKER));
        expectEndOfStream();
    }

    @Test
    public void aMarkerRightBehindTheReplyIsNotLost() throws IOException {
        connectToPeer();
        send(hex(HexFormat.of().formatHex(fromC(9, 2, "")) + MARKER));
        expectEvents(ESTABLISHED, DISCONNECTED);
    }

    @DataProvider
    public Object[] resets() {
        return new Object[] {false, true};
    }

    @Test(dataProvider = "resets")
    public void aCloseOrAResetIsADisconnect(boolean reset) throws IOException {
        establish();
        peer.setSoLinger(reset, 0);
        peer.close();
        expectEvents(ESTABLISHED, DISCONNECTED);
        assertTrue(owner.reason.endsWith("without a disconnect" + (reset ? " (Connection reset)" : "")), owner.reason);
    }
}
