package org.jdapl.tests.faults;

import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * The scm provider on hosts with unusual addresses and few ports or descriptors, each a network namespace of its own.
 */
public final class ScmHostFaults extends FaultCase {
    private static final String SETTING = "dapl.scm.netdev";
    private static final IaAddress LOCALHOST = IaAddress.of("127.0.0.1");

    @DataProvider
    public static Object[] scm() {
        return Stream.of(sharedMemory())
                .filter(entry -> Entries.kindOf((String) entry).equals("scm"))
                .toArray();
    }

    @Test(dataProvider = "scm")
    public void theSettingTakesANameAnAliasOrAnAddress(String entry) {
        onOwnHost(entry, List.of(), unused -> {
            ip("address add 198.51.100.9/32 dev lo");
            ip("link add eth0 type veth peer name eth1");
            ip("address add 192.0.2.1/24 dev eth0");
            ip("address add 192.0.2.2/24 dev eth0");
            ip("address add 203.0.113.1/24 dev eth0 label eth0:1");
            System.setProperty(SETTING, "eth0");
            assertRefused(
                    ReturnType.INVALID_PARAMETER,
                    () -> Dat.open(entry),
                    "DAPL_SCM_NETDEV",
                    "eth0:1 (203.0.113.1, down)");
            ip("link set eth0 up");
            ip("link set eth1 up");
            NetworkInterface eth0 = NetworkInterface.getByName("eth0");
            Waiting.until("eth0 has a carrier", () -> isUp(eth0));
            assertListensAt(entry, "eth0", "192.0.2.1");
            assertListensAt(entry, "eth0:1", "203.0.113.1");
            assertListensAt(entry, "192.0.2.2", "192.0.2.2");
            assertListensAt(entry, "lo", "198.51.100.9", "127.0.0.1");
            System.setProperty(SETTING, "192.0.2.3");
            assertRefused(ReturnType.INVALID_PARAMETER, () -> Dat.open(entry), "'192.0.2.3'", "eth0 (192.0.2.2)");

            System.setProperty(SETTING, "eth0:1");
            try (TestEndpoint server = TestEndpoint.open(entry)) {
                server.endpoint().connect(LOCALHOST, 5000, TIMEOUT);
                String reason = server.expect(EventType.NON_PEER_REJECTED).reason();
                assertTrue(reason.endsWith("has the address 203.0.113.1"), reason);
                ip("address del 203.0.113.1/24 dev eth0");
                assertRefused(
                        ReturnType.INVALID_ADDRESS, server::servicePoint, "203.0.113.1", "does not have that address");
            }
        });
    }

    @Test(dataProvider = "scm")
    public void onlyThisHostsAddressesCountAsLocal(String entry) {
        onOwnHost(entry, List.of(), server -> {
            ip("link add eth0 type veth peer name eth1");
            ip("address add 192.0.2.1/24 dev eth0");
            ip("address add 192.0.2.2/24 dev eth0");
            ip("link set eth0 up");
            Files.writeString(Path.of("/proc/sys/net/ipv4/ip_nonlocal_bind"), "1");
            long qualifier = server.servicePoint().qualifier();
            TestEndpoint client = server.sibling();
            for (String other : List.of("192.0.2.3", "192.0.2.255", "198.51.100.1", "224.0.0.1", "0.0.0.0")) {
                assertRefused(
                        ReturnType.INVALID_ADDRESS,
                        () -> client.endpoint().connect(IaAddress.of(other), qualifier, TIMEOUT),
                        "not an address of this host");
            }
            connect(client, IaAddress.of("192.0.2.2"), server);
        });
    }

    @Test(dataProvider = "scm")
    public void aPrivilegedPortIsNotInUse(String entry) {
        onOwnHost(entry, List.of("setpriv", "--bounding-set=-net_bind_service"), server -> {
            Files.writeString(Path.of("/proc/sys/net/ipv4/ip_unprivileged_port_start"), "3000");
            assertRefused(
                    ReturnType.INVALID_PARAMETER,
                    () -> server.adapter().createPublicServicePoint(5, server.events()),
                    "needs privileges");
            assertRefused(
                    ReturnType.PRIVILEGES_VIOLATION,
                    () -> server.adapter().createPublicServicePoint(1500, server.events()),
                    "TCP port 2500",
                    "Permission denied");
        });
    }

    @Test(dataProvider = "scm")
    public void aLackOfPortsRefusesOneConnect(String entry) {
        onOwnHost(entry, List.of(), server -> {
            Path range = Path.of("/proc/sys/net/ipv4/ip_local_port_range");
            TestEndpoint first = server.sibling();
            TestEndpoint second = server.sibling();
            Files.writeString(range, "65534 65534");
            // The only port can connect a socket to itself.
            second.endpoint().connect(LOCALHOST, 64_534, TIMEOUT);
            assertTrue(second.expect(EventType.NON_PEER_REJECTED).reason().contains("nothing listens"));
            second.useDepth(1);
            Files.writeString(range, "65535 65535");
            connect(first, LOCALHOST, server);
            assertRefused(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    () -> second.startConnect(server.servicePoint()),
                    "no local TCP port is free");
            assertMoves(first, Peer.of(server));
            Files.writeString(range, "65000 65535");
            connect(second, LOCALHOST, server);
        });
    }

    @Test(dataProvider = "scm")
    public void silentSocketsThatTakeAllDescriptorsKeepNoClientOut(String entry) throws IOException {
        PeerProcess server = PeerProcess.start(
                entry,
                Map.of(),
                List.of("prlimit", "--nofile=200"),
                List.of("-XX:TieredStopAtLevel=1", "-XX:-UseContainerSupport"));
        List<Socket> silent = new ArrayList<>();
        try (TestEndpoint client = TestEndpoint.open(entry)) {
            long qualifier = server.qualifier();
            // Classes cannot be loaded without descriptors.
            server.run(remote -> ShortageFaults.loadLibraryClasses());
            client.connect(server);
            for (int i = 0; i < 1000; i++) {
                silent.add(new Socket(InetAddress.getLoopbackAddress(), (int) qualifier + 1000));
            }
            TestEndpoint next = client.sibling();
            next.endpoint().connect(LOCALHOST, qualifier, TIMEOUT);
            server.run(remote -> remote.nextRequest().reject());
            next.expect(EventType.PEER_REJECTED);
            server.run(remote -> {
                remote.servicePoint().close();
                assertTrue(Proc.descriptors().size() < 100, "silent sockets have outlived their listener");
            });
            assertMoves(client, server);
        } finally {
            server.kill();
            for (Socket socket : silent) {
                socket.close();
            }
        }
    }

    private static void onOwnHost(String entry, List<String> wrapper, Peer.Action action) {
        List<String> command =
                new ArrayList<>(List.of("unshare", "-Urn", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"));
        command.addAll(wrapper);
        PeerProcess child = PeerProcess.start(entry, Map.of(), command, List.of("-XX:TieredStopAtLevel=1"));
        try {
            child.run(action);
        } finally {
            child.kill();
        }
    }

    private static void assertListensAt(String entry, String setting, String... addresses) {
        System.setProperty(SETTING, setting);
        try (TestEndpoint server = TestEndpoint.open(entry)) {
            assertEquals(server.adapter().address(), IaAddress.of(addresses[0]));
            for (String address : addresses) {
                connect(server.sibling(), IaAddress.of(address), server);
            }
        }
    }

    private static void connect(TestEndpoint client, IaAddress address, TestEndpoint server) {
        client.endpoint().connect(address, server.servicePoint().qualifier(), TIMEOUT);
        server.useDepth(8);
        server.accept();
        client.expect(EventType.ESTABLISHED);
    }

    private static boolean isUp(NetworkInterface device) {
        try {
            return device.isUp();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private static void ip(String arguments) throws IOException, InterruptedException {
        assertEquals(
                new ProcessBuilder(("ip " + arguments).split(" ", -1))
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start()
                        .waitFor(),
                0,
                arguments);
    }
}
