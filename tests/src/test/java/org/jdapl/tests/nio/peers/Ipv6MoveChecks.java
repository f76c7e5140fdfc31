package org.jdapl.tests.nio.peers;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.jdapl.dat.IaAddress;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.Test;

/** Connections over IPv6 move by the same rules as those over IPv4. */
public final class Ipv6MoveChecks extends PeersCase {
    private static final String NEAR = "2001:db8::1";
    private static final String FAR = "2001:db8::2";

    @Test
    public void aDualStackListenerMovesConnectionsOfBothVersions() throws IOException {
        JdaplProgram server = start(FORCED);
        JdaplProgram client = start(FORCED);
        int port = server.listen("::").getPort();
        for (String host : List.of("::1", LOOPBACK)) {
            assertMoves(Connection.open(client, server, new InetSocketAddress(host, port)));
        }
    }

    @Test
    public void aJvmWithoutIpv6StillMovesToADualStackListener() throws IOException {
        JdaplProgram server = start(FORCED);
        JdaplProgram client = start(FORCED, "java.net.preferIPv4Stack=true");
        assertMoves(Connection.open(
                client,
                server,
                new InetSocketAddress(
                        IaAddress.of(LOOPBACK).host(), server.listen("::").getPort())));
    }

    @Test
    public void betweenContainersOnlyAConnectionWithinTheSubnetsMoves() throws IOException {
        String shared = "jdapl.scif.dir=" + own(new Scratch()).directory();
        String subnets = "jdapl.nio.subnets=198.51.100.0/24, 2001:db8::/64";
        OtherHost other = own(new OtherHost());
        JdaplProgram server = own(other.start(EAGER, shared, subnets));
        Shell.run("ip address add " + NEAR + "/64 dev near nodad");
        server.run(sockets -> Shell.run("ip address add " + FAR + "/64 dev far nodad"));
        InetSocketAddress listener = server.listen(FAR);
        Connection inside = Connection.open(start(EAGER, shared, subnets), server, listener);
        inside.awaitMove();
        assertMoves(inside);

        JdaplProgram wary = start(EAGER, shared, "jdapl.nio.subnets=0.0.0.0/0, 2001:db8::/127");
        Connection outside = Connection.open(wary, server, listener);
        outside.awaitReason(wary, "UNTRUSTED");
        outside.assertCarriesOverTcp(BULK);
        outside.assertEndsCleanly();
    }

    private static void assertMoves(Connection connection) {
        connection.assertCarriesOverJdapl(BULK);
        connection.assertEndsCleanly();
    }
}
