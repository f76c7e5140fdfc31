package org.jdapl.tests.nio.peers;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Over scif0, only someone who could have been a connection's TCP peer is offered it, or can claim it. */
public final class TrustChecks extends PeersCase {
    private static final String BOTH_HOSTS = "jdapl.nio.subnets=198.51.100.0/24";
    private static final String NO_CMA = "jdapl.nio.entry=none";
    private static final String ANY_ADDRESS = "0.0.0.0";

    /** The subnets make no difference, since scif0 reaches no other host. */
    @Test
    public void aConnectionToAnotherHostIsNeverOffered() throws IOException {
        JdaplProgram far = own(own(new OtherHost()).start());
        JdaplProgram client = start(EAGER, BOTH_HOSTS, NO_CMA);
        InetSocketAddress listener = far.listen(OtherHost.FAR);
        EventDispatcher offers = listenForOffers(SharedAdapters.newTestEndpoint(SCIF, "remote"), listener);

        Connection connection = Connection.open(client, far, listener);
        connection.awaitReason(client, "UNTRUSTED");
        assertFirstOfferIsFor(
                offers,
                client,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), listener.getPort()),
                connection);
    }

    @Test(groups = Groups.SMOKE)
    public void aConnectionFromAnotherHostCannotBeClaimed() throws IOException {
        JdaplProgram far = own(own(new OtherHost()).start());
        JdaplProgram server = start(EAGER, BOTH_HOSTS, NO_CMA);
        InetSocketAddress listener =
                new InetSocketAddress(OtherHost.NEAR, server.listen(ANY_ADDRESS).getPort());
        // Within the host, the same address is trusted.
        movedWithin(server, listener);

        assertCannotBeClaimed(
                Connection.open(far, server, listener), listener, SharedAdapters.newTestEndpoint(SCIF, "local"));
    }

    /** Each container that shares the directory has a loopback of its own, so no subnet makes that one trusted. */
    @Test
    public void withADirectoryALoopbackConnectionIsNeverOffered() throws IOException {
        own(new OtherHost());
        Path directory = own(new Scratch()).directory();
        JdaplProgram client = start(EAGER, sharing(directory), BOTH_HOSTS + ", 127.0.0.0/8");
        Program server = plain();
        InetSocketAddress listener = server.listen(LOOPBACK);
        EventDispatcher offers = listenForOffers(endpointIn(directory), listener);

        Connection connection = Connection.open(client, server, listener);
        connection.awaitReason(client, "UNTRUSTED");
        assertFirstOfferIsFor(offers, client, new InetSocketAddress(OtherHost.NEAR, listener.getPort()), connection);
    }

    @Test
    public void withADirectoryALoopbackConnectionCannotBeClaimed() throws IOException {
        own(new OtherHost());
        Path directory = own(new Scratch()).directory();
        JdaplProgram server = start(EAGER, sharing(directory), BOTH_HOSTS + ", 127.0.0.0/8");
        int port = server.listen(ANY_ADDRESS).getPort();
        movedWithin(server, new InetSocketAddress(OtherHost.NEAR, port));

        InetSocketAddress listener = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        assertCannotBeClaimed(Connection.open(plain(), server, listener), listener, endpointIn(directory));
    }

    @Test
    public void withADirectoryAConnectionWithinTheSubnetsMoves() throws IOException {
        String shared = sharing(own(new Scratch()).directory());
        JdaplProgram client = own(own(new OtherHost()).start(FORCED, shared, BOTH_HOSTS));
        JdaplProgram server = start(FORCED, shared, BOTH_HOSTS);
        Connection connection = Connection.open(client, server, server.listen(OtherHost.NEAR));
        connection.assertCarriesOverJdapl(BULK);
        connection.assertEndsCleanly();
    }

    @DataProvider
    public static Object[] subnetsWithoutTheFarHost() {
        return new Object[] {"", "198.51.100.0/31, 203.0.113.0/24"};
    }

    @Test(dataProvider = "subnetsWithoutTheFarHost")
    public void withADirectoryAServerOutsideTheSubnetsIsNotOffered(String subnets) throws IOException {
        String shared = sharing(own(new Scratch()).directory());
        JdaplProgram server = own(own(new OtherHost()).start(shared, BOTH_HOSTS));
        JdaplProgram client = start(EAGER, shared, "jdapl.nio.subnets=" + subnets);
        Connection connection = Connection.open(client, server, server.listen(OtherHost.FAR));
        connection.awaitReason(client, "UNTRUSTED");
        connection.assertCarriesOverTcp(BULK);
        connection.assertEndsCleanly();
    }

    @Test
    public void withADirectoryAClientOutsideTheSubnetsIsRefused() throws IOException {
        Path directory = own(new Scratch()).directory();
        JdaplProgram client = own(own(new OtherHost()).start(EAGER, sharing(directory), BOTH_HOSTS));
        JdaplProgram server = start(EAGER, sharing(directory), "jdapl.nio.subnets=198.51.100.0/31");
        InetSocketAddress listener = server.listen(OtherHost.NEAR);
        movedWithin(server, listener);

        Connection connection = Connection.open(client, server, listener);
        connection.awaitReason(client, "REFUSED");
        connection.awaitReason(server, "UNTRUSTED");
        assertCannotBeClaimed(connection, listener, endpointIn(directory));
    }

    private static String sharing(Path directory) {
        return "jdapl.scif.dir=" + directory;
    }

    private TestEndpoint endpointIn(Path directory) {
        return new TestEndpoint(own(SharedAdapters.open(SCIF, Map.of("jdapl.scif.dir", directory.toString()))));
    }

    private EventDispatcher listenForOffers(TestEndpoint side, InetSocketAddress listener) {
        own(side).adapter().createPublicServicePoint(listener.getPort(), side.events());
        return side.events();
    }

    /** An offer for the untrusted connection would come before that for a later one, to a trusted address. */
    private void assertFirstOfferIsFor(
            EventDispatcher offers, JdaplProgram client, InetSocketAddress trusted, Connection untrusted) {
        untrusted.assertCarriesOverTcp(BULK);
        Program server = plain();
        Connection marker = Connection.open(client, server, server.listen(trusted));
        Background<Integer> firstPort = Background.call(() -> Offer.clientPort(
                Events.expect(offers, EventType.CONNECTION_REQUEST).request().privateData()));
        marker.exchangeUntil(() -> "an offer has come", firstPort::isDone);
        assertEquals(firstPort.result(), marker.client().address().getPort());
        untrusted.assertCarriesOverTcp(BULK);
        untrusted.assertEndsCleanly();
        Events.drain(offers)
                .forEach(later -> assertEquals(Offer.clientPort(later.request().privateData()), firstPort.result()));
    }

    private void assertCannotBeClaimed(Connection victim, InetSocketAddress listener, TestEndpoint claimant) {
        RawClient raw = own(new RawClient(claimant));
        InetSocketAddress servicePoint = new InetSocketAddress(InetAddress.getLoopbackAddress(), listener.getPort());
        assertEquals(
                raw.offer(servicePoint, raw.offerFor(victim.client().address(), listener)), EventType.PEER_REJECTED);
        victim.assertCarriesOverTcp(BULK);
        victim.assertEndsCleanly();
    }
}
