package org.jdapl.tests.faults;

import static org.jdapl.dat.ReturnType.CONN_QUAL_IN_USE;
import static org.jdapl.dat.ReturnType.INVALID_ADDRESS;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Hosts with only IPv6, with both versions, and with IPv6 switched off, each a network namespace of its own. */
public final class Ipv6Faults extends FaultCase {
    private static final String SETTING = "dapl.scm.netdev";

    /** The interface eth0, with no address. Without the check for duplicates, an address can be used at once. */
    private static final String LINK = """
            echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
            ip link set lo up
            ip link add eth0 type veth peer name eth1
            for name in eth0 eth1; do ip link set $name addrgenmode none up; done
            until ip link show eth0 | grep -q 'state UP'; do sleep 0.05; done
            """;

    private static final String IPV4 = "ip address add 192.0.2.1/24 dev eth0\n";
    private static final String IPV6 = """
            for address in 2001:db8::1 fd00::1 fe80::1; do ip address add $address/64 dev eth0 nodad; done
            until ip -6 route show table local | grep -q 'local fe80::1 '; do sleep 0.05; done
            """;
    private static final String DUAL_STACK = LINK + IPV4 + IPV6;
    private static final String IPV6_ONLY = LINK + IPV6 + "ip address delete 127.0.0.1/8 dev lo\n";

    private static final String NAMES = """
            127.0.0.1 localhost
            2001:db8::1 only6.test both.test
            192.0.2.1 both.test
            """;

    @DataProvider
    public static Object[] scm() {
        return ScmHostFaults.scm();
    }

    @Test(dataProvider = "sharedMemory")
    public void aHostWithNoIpv4IsReachedByEachOfItsAddresses(String entry) throws IOException {
        onOwnHost(entry, IPV6_ONLY, server -> {
            for (String own : List.of(
                    "::1", "[2001:DB8::1]", "fe80::1%eth0", "fe80::1", "only6.test", "both.test", "localhost")) {
                connect(own, server);
            }
            Files.writeString(Path.of("/proc/sys/net/ipv6/ip_nonlocal_bind"), "1");
            for (String other : List.of("2001:db8::2", "2001:db8:1::1", "fe80::2%eth0", "fe80::2", "ff02::1", "::")) {
                assertRefused(INVALID_ADDRESS, () -> connect(other, server), "not an address of this host");
            }
            try (Network network = Network.open(entry)) {
                ChannelListener listener = network.listen(7000);
                assertEquals(listener.address(), Entries.kindOf(entry).equals("scm") ? "[::1]:7000" : "localhost:7000");
                for (String text : List.of(listener.address(), "[fe80::1%eth0]:7000", "only6.test:7000")) {
                    network.connect(text, TIMEOUT).send(new byte[] {7}, TIMEOUT);
                    MessageChannel accepted = listener.accept(TIMEOUT).orElseThrow();
                    assertEquals(accepted.receive(TIMEOUT).orElseThrow(), ByteBuffer.wrap(new byte[] {7}));
                }
                assertContains(
                        expectThrows(IOException.class, () -> network.connect("[::1]:7001", TIMEOUT))
                                .getMessage(),
                        "cannot connect to [::1]:7001");
                assertContains(
                        expectThrows(IllegalArgumentException.class, () -> network.connect("::1:7000", TIMEOUT))
                                .getMessage(),
                        "[2001:db8::1]:7000");
            }
        });
    }

    @Test(dataProvider = "scm")
    public void scmGivesAnIpv6AddressWhereThereIsNoOther(String entry) throws IOException {
        String deprecated = "ip address add 2001:db8::/64 dev eth0 nodad preferred_lft 0\n";
        onOwnHost(entry, IPV6_ONLY + deprecated, onLoopback -> {
            assertEquals(onLoopback.adapter().address(), IaAddress.of("::1"));
            try (TestEndpoint mcm = TestEndpoint.open("ofa-v2-scif0-m")) {
                long qualifier = onLoopback.servicePoint().qualifier();
                assertContains(failure(mcm, "::1", qualifier, EventType.NON_PEER_REJECTED), "TCP port");
            }
            assertListensAt(entry, "eth0", "2001:db8::1", "fd00::1");
            assertListensAt(entry, "[FD00:0::1]", "fd00::1");
            assertListensAt(entry, "fe80::1", "fe80::1%eth0", "fe80::1");
            System.setProperty(SETTING, "fe80::1%lo");
            assertRefused(INVALID_PARAMETER, () -> Dat.open(entry), "DAPL_SCM_NETDEV", "eth0 (2001:db8::1)");

            System.setProperty(SETTING, "eth0");
            try (TestEndpoint client = TestEndpoint.open(entry);
                    ServerSocket holder =
                            new ServerSocket(6000, 1, IaAddress.of("fd00::1").host())) {
                assertRefused(
                        CONN_QUAL_IN_USE,
                        () -> client.adapter().createPublicServicePoint(5000, client.events()),
                        "TCP port " + holder.getLocalPort() + " of fd00::1");
                assertRefused(INVALID_ADDRESS, () -> connect("fe80::1", client), "fe80::1%eth0");
                assertContains(
                        failure(client, "2001:db8::1", 5000, EventType.NON_PEER_REJECTED),
                        "TCP port 6000 of 2001:db8::1 refused");
            }
        });
    }

    @Test(dataProvider = "scm")
    public void aDualStackListenerGivesIpv4AndIsReachedByBoth(String entry) throws IOException {
        onOwnHost(entry, DUAL_STACK, onLoopback -> {
            assertEquals(onLoopback.adapter().address(), IaAddress.of("127.0.0.1"));
            connect("::1", onLoopback);
            assertEquals(IaAddress.of("both.test"), IaAddress.of("192.0.2.1"));
            assertListensAt(entry, "eth0", "192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1", "fd00::1", "only6.test");
            assertListensAt(entry, "lo", "127.0.0.1", "::1");

            System.setProperty(SETTING, "eth0");
            try (TestEndpoint server = TestEndpoint.open(entry);
                    ServerSocket holder =
                            new ServerSocket(6000, 1, IaAddress.of("fd00::1").host())) {
                long qualifier = holder.getLocalPort() - 1000L;
                server.adapter().createPublicServicePoint(qualifier, server.events());
                for (String own : List.of("192.0.2.1", "2001:db8::1")) {
                    server.sibling().endpoint().connect(IaAddress.of(own), qualifier, TIMEOUT);
                    assertEquals(
                            Events.expect(server.events(), EventType.CONNECTION_REQUEST)
                                    .request()
                                    .remoteAddress(),
                            IaAddress.of(own));
                }
            }
        });
    }

    @Test(dataProvider = "scm")
    public void ipv6ThatIsSwitchedOffLaterIsNoShortageOfPorts(String entry) throws IOException {
        onOwnHost(entry, DUAL_STACK, unused -> {
            System.setProperty(SETTING, "eth0");
            try (TestEndpoint server = TestEndpoint.open(entry)) {
                Files.writeString(Path.of("/proc/sys/net/ipv6/conf/all/disable_ipv6"), "1");
                connect("192.0.2.1", server);
                assertContains(failure(server.sibling(), "::1", 5000, EventType.UNREACHABLE), "no IPv6 address");
            }
        });
    }

    @Test(dataProvider = "sharedMemory")
    public void aJvmWithoutIpv6SaysSo(String entry) throws IOException {
        onOwnHost(entry, DUAL_STACK, refusesIpv6(entry, "java.net.preferIPv4Stack"), "-Djava.net.preferIPv4Stack=true");
    }

    @Test(dataProvider = "scm")
    public void aKernelWithoutIpv6SaysSo(String entry) throws IOException {
        String off = "echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6\n";
        onOwnHost(entry, LINK + IPV4 + off, refusesIpv6(entry, "switched off in the kernel"));
    }

    private static Peer.Action refusesIpv6(String entry, String cause) {
        return server -> {
            connect("both.test", server);
            connect("::ffff:127.0.0.1", server);
            for (String address : List.of("::1", "2001:db8::1", "fe80::1%eth0", "only6.test")) {
                assertRefused(INVALID_ADDRESS, () -> connect(address, server), cause);
            }
            if (Entries.kindOf(entry).equals("scm")) {
                assertListensAt(entry, "eth0", "192.0.2.1");
                try (TestEndpoint named = TestEndpoint.open(entry)) {
                    assertRefused(INVALID_ADDRESS, () -> connect("2001:db8::1", named), "2001:db8::1", cause);
                }
                System.setProperty(SETTING, "2001:db8::1");
                assertRefused(INVALID_PARAMETER, () -> Dat.open(entry), "DAPL_SCM_NETDEV", cause);
            }
        };
    }

    private static void onOwnHost(String entry, String setUp, Peer.Action action, String... flags) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Path names = Files.writeString(scratch.directory().resolve("hosts"), NAMES);
            PeerProcess child = PeerProcess.start(
                    entry,
                    Map.of(),
                    List.of("unshare", "-Urn", "sh", "-ec", setUp + "exec \"$@\"", "sh"),
                    Stream.concat(
                                    Stream.of("-XX:TieredStopAtLevel=1", "-Djdk.net.hosts.file=" + names),
                                    Stream.of(flags))
                            .toList());
            try {
                child.run(action);
            } finally {
                child.kill();
            }
        }
    }

    /** The first address is the one that peers are given. */
    private static void assertListensAt(String entry, String setting, String... addresses) {
        System.setProperty(SETTING, setting);
        try (TestEndpoint server = TestEndpoint.open(entry)) {
            assertEquals(server.adapter().address(), IaAddress.of(addresses[0]));
            for (String address : addresses) {
                connect(address, server);
            }
        }
    }

    private static void connect(String address, TestEndpoint server) {
        TestEndpoint client = server.sibling();
        client.endpoint().connect(IaAddress.of(address), server.servicePoint().qualifier(), TIMEOUT);
        server.useDepth(8);
        server.accept();
        client.expect(EventType.ESTABLISHED);
        assertMoves(client, Peer.of(server));
    }

    private static String failure(TestEndpoint client, String address, long qualifier, EventType type) {
        client.endpoint().connect(IaAddress.of(address), qualifier, TIMEOUT);
        return client.expect(type).reason();
    }

    private static void assertContains(String message, String part) {
        assertTrue(message.contains(part), message);
    }
}
