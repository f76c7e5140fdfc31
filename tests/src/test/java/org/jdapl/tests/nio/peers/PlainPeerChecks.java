package org.jdapl.tests.nio.peers;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jdapl.channel.Network;
import org.jdapl.channel.StreamListener;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Buffers;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A connection that cannot move stays whole on TCP, and a counter says why. In each, the server speaks first. */
public final class PlainPeerChecks extends PeersCase {
    /** What a DAT listener that knows nothing of the provider does with an offer. */
    public enum Stranger {
        IGNORES,
        REJECTS,
        ACCEPTS,
        ACCEPTS_WITH_ITS_OWN_DATA,
        /** Its accept passes for the provider's, but nothing follows. */
        ECHOES
    }

    @DataProvider
    public static Object[] strangers() {
        return Stranger.values();
    }

    @Test(dataProvider = "roles", groups = Groups.SMOKE)
    public void aPlainPeerNoticesNothing(Role role) throws IOException {
        JdaplProgram program = start(EAGER);
        movedWithin(program, program.listen(LOOPBACK));
        assertStaysOnTcp(
                role.connect(program, plain(), LOOPBACK), program, role == Role.CLIENT ? "NO_LISTENER" : "NO_OFFER");
    }

    /** A relay on the server's port and another address lets the offer reach the server, which must refuse it. */
    @DataProvider
    public static Object[][] relays() {
        return new Object[][] {{false, "NO_LISTENER"}, {true, "REFUSED"}};
    }

    @Test(dataProvider = "relays")
    public void aRelayIsNotBypassed(boolean samePort, String reason) throws IOException {
        JdaplProgram client = start(EAGER);
        JdaplProgram server = start(EAGER);
        InetSocketAddress listener = server.listen(LOOPBACK);
        Connection.open(client, server, listener).awaitMove();
        Relay relay = own(new Relay(new InetSocketAddress("127.0.0.2", samePort ? listener.getPort() : 0), listener));
        assertStaysOnTcp(new Connection(client.connect(relay.address()), server.accept(listener)), client, reason);
        relay.awaitEnd();
    }

    @Test(dataProvider = "strangers")
    public void aDatListenerOnTheQualifierGetsNoByte(Stranger stranger) throws IOException {
        JdaplProgram client = start(EAGER);
        Program server = plain();
        InetSocketAddress listener = server.listen(LOOPBACK);
        TestEndpoint side = own(SharedAdapters.newTestEndpoint(SCIF, "remote"));
        EventDispatcher requests = side.newDispatcher(64);
        side.adapter().createPublicServicePoint(listener.getPort(), requests);
        Connection connection = Connection.open(client, server, listener);
        Background<ConnectionRequest> offer = Background.call(
                () -> Events.expect(requests, EventType.CONNECTION_REQUEST).request());
        connection.exchangeUntil(() -> "an offer has come", offer::isDone);

        ConnectionRequest request = offer.result();
        switch (stranger) {
            case IGNORES -> {}
            case REJECTS -> request.reject();
            case ACCEPTS -> request.accept(side.endpoint());
            case ACCEPTS_WITH_ITS_OWN_DATA ->
                request.accept(side.endpoint(), Buffers.bytes(Offer.LENGTH, 1).array());
            case ECHOES -> request.accept(side.endpoint(), request.privateData());
        }
        connection.assertCarriesOverTcp(BULK);
        connection.assertEndsCleanly();
        assertEquals(client.counts().moved(), 0);
    }

    @Test
    public void aListenerForByteStreamsOnTheQualifierGetsNoConnection() throws Exception {
        JdaplProgram client = start(EAGER);
        Program server = plain();
        InetSocketAddress listener = server.listen(LOOPBACK);
        Network network = own(Network.open(SCIF));
        StreamListener streams = network.listenForStreams(listener.getPort());
        assertStaysOnTcp(Connection.open(client, server, listener), client, "NO_LISTENER");
        assertEquals(streams.accept(Duration.ZERO), Optional.empty());
    }

    @Test
    public void aClientForByteStreamsIsRejectedByTheProvider() throws Exception {
        JdaplProgram server = start(EAGER);
        InetSocketAddress listener = server.listen(LOOPBACK);
        Connection moved = movedWithin(server, listener);
        Network network = own(Network.open(SCIF));
        expectThrows(IOException.class, () -> network.connectStream("localhost:" + listener.getPort(), TIMEOUT));
        moved.assertCarriesOverJdapl(1000);
        assertEquals(server.counts().moved(), 2);
    }

    @Test
    public void aServerWhoseQualifierIsTakenServesOverTcp() throws IOException {
        JdaplProgram client = start(EAGER);
        JdaplProgram server = start();
        // These qualifiers are below the ports that the kernel picks, so the TCP port of that number is free.
        int port = (int) own(SharedAdapters.newTestEndpoint(SCIF, "remote"))
                .servicePoint()
                .qualifier();
        InetSocketAddress listener = server.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        assertStaysOnTcp(Connection.open(client, server, listener), server, "QUALIFIER_IN_USE");
    }

    @Test(dataProvider = "roles")
    public void aDatConfThatCannotBeOpenedLeavesTcp(Role role) throws IOException {
        Path missing = own(new Scratch()).directory().resolve("missing.conf");
        JdaplProgram program = start(EAGER, "jdapl.conf=" + missing);
        assertStaysOnTcp(role.connect(program, start(EAGER), LOOPBACK), program, "NO_ADAPTER");
        String problem = program.counts().problem();
        assertTrue(problem.contains(missing.toString()), problem);
    }

    private static void assertStaysOnTcp(Connection connection, JdaplProgram program, String reason) {
        connection.awaitReason(program, reason);
        connection.assertCarriesOverTcp(BULK);
        connection.assertEndsCleanly();
    }
}
