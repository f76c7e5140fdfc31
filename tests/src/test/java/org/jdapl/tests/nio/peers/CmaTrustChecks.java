package org.jdapl.tests.nio.peers;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Over cma, only the TCP peer can claim a connection, and only within the subnets. This runs only in the guest. */
public final class CmaTrustChecks extends PeersCase {
    private static final String SERVER = "192.0.2.1";
    private static final String INSIDE = "192.0.2.3";
    private static final String OUTSIDE = "192.0.2.9";
    private static final String SUBNETS = "jdapl.nio.subnets=192.0.2.0/29";
    private static final int CARRIED = 300;

    /** The case adds addresses to the interface, so there is none outside the guest. */
    @DataProvider
    public static Object[] entryInTheGuest() {
        return Files.exists(Path.of("/run/job/script")) ? new Object[] {"ofa-v2-eth0"} : new Object[0];
    }

    @Test(dataProvider = "entryInTheGuest")
    public void onlyTheTcpPeerWithinTheSubnetsMovesAConnection(String entry) throws IOException {
        addAddress(INSIDE);
        addAddress(OUTSIDE);
        JdaplProgram server = start(EAGER, SUBNETS, "jdapl.nio.local.entry=none", "jdapl.nio.entry=" + entry);
        InetSocketAddress listener = server.listen(SERVER);
        movedWithin(server, listener);
        Program clients = plain();

        Connection inside = new Connection(clients.connectFrom(INSIDE, listener), server.accept(listener));
        assertRefused(SERVER, inside, listener);
        assertRefused(OUTSIDE, inside, listener);
        RawClient peer = rawClientAt(INSIDE);
        peer.move(inside.client().address(), listener, 2L * CARRIED);
        peer.assertCarries(inside.server());

        Connection outside = new Connection(clients.connectFrom(OUTSIDE, listener), server.accept(listener));
        assertRefused(OUTSIDE, outside, listener);
        assertRefused(INSIDE, outside, listener);
        outside.assertEndsCleanly();

        // As a client, the same provider makes no offer to a server outside the subnets.
        long untrusted = server.counts().reasons().getOrDefault("UNTRUSTED", 0L);
        InetSocketAddress stranger = clients.listen(OUTSIDE);
        Connection outward = new Connection(server.connectFrom(SERVER, stranger), clients.accept(stranger));
        outward.assertCarriesOverTcp(100_000);
        assertEquals(server.counts().reasons().get("UNTRUSTED"), untrusted + 1);
    }

    private void addAddress(String address) {
        Shell.run("ip address add " + address + "/24 dev eth0");
        own(() -> Shell.run("ip address delete " + address + "/24 dev eth0"));
    }

    private void assertRefused(String claimant, Connection victim, InetSocketAddress listener) throws IOException {
        RawClient raw = rawClientAt(claimant);
        assertEquals(raw.offer(listener, raw.offerFor(victim.client().address(), listener)), EventType.PEER_REJECTED);
        victim.assertCarriesOverTcp(CARRIED);
    }

    private RawClient rawClientAt(String address) throws IOException {
        Path conf = Files.writeString(
                own(new Scratch()).directory().resolve("dat.conf"),
                "cma u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 \"" + address + " 0\" \"\"");
        InterfaceAdapter adapter = own(SharedAdapters.open("cma", Map.of("jdapl.conf", conf.toString())));
        assertEquals(adapter.address(), IaAddress.of(address));
        return own(new RawClient(new TestEndpoint(adapter)));
    }
}
