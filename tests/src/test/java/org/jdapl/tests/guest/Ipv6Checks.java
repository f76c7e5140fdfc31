package org.jdapl.tests.guest;

import static org.jdapl.dat.ReturnType.INVALID_ADDRESS;
import static org.jdapl.dat.ReturnType.PROVIDER_NOT_FOUND;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.Operation;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** scm and cma on a dual-stack RoCE port, which {@code tests/guest/ipv6-checks} sets up. */
public final class Ipv6Checks {
    private static final String SCM = "ofa-v2-rxe0-1s";
    private static final String CMA = "ofa-v2-eth0";
    private static final String IPV4 = "192.0.2.1";
    private static final String IPV6 = "2001:db8::1";
    private static final String SECOND_IPV6 = "fd00::1";
    private static final String LINK_LOCAL = "fe80::5054:ff:fe00:1";

    /** Longer than a packet. */
    private static final int LENGTH = 5000;

    @DataProvider
    public static Object[] managers() {
        return new Object[] {SCM, CMA};
    }

    @Test(dataProvider = "managers")
    public void aListenerGivesIpv4AndIsReachedByBoth(String entry) {
        try (TestEndpoint server = TestEndpoint.open(entry)) {
            assertEquals(server.adapter().address(), IaAddress.of(IPV4));
            for (String address : List.of(IPV4, "::ffff:" + IPV4, IPV6, SECOND_IPV6)) {
                assertCarries(address, server);
            }
        }
    }

    @Test(dataProvider = "managers")
    public void anAdapterTakesTheIpv6AddressThatItIsGiven(String entry) throws IOException {
        for (String address : List.of(SECOND_IPV6, "[" + IPV6 + "]", LINK_LOCAL + "%eth0")) {
            try (InterfaceAdapter adapter = entry.equals(SCM)
                            ? SharedAdapters.open(SCM, Map.of("dapl.scm.netdev", address))
                            : openCmaAt(address);
                    TestEndpoint server = new TestEndpoint(adapter)) {
                assertEquals(adapter.address(), IaAddress.of(address));
                assertCarries(adapter.address().toString(), server);
            }
        }
    }

    @Test(dataProvider = "managers")
    public void aChannelTakesAnIpv6Text(String entry) throws IOException, InterruptedException {
        try (Network network = Network.open(entry)) {
            ChannelListener listener = network.listen(7000);
            network.connect("[" + IPV6 + "]:7000", TIMEOUT).send(new byte[] {7}, TIMEOUT);
            MessageChannel accepted = listener.accept(TIMEOUT).orElseThrow();
            assertEquals(accepted.receive(TIMEOUT).orElseThrow(), ByteBuffer.wrap(new byte[] {7}));
        }
    }

    @Test
    public void ucmAndMcmRefuseAnIpv6PeerByName() {
        for (String entry : List.of("ofa-v2-rxe0-1u", "ofa-v2-rxe0-1m")) {
            try (TestEndpoint server = TestEndpoint.open(entry)) {
                assertRefused(INVALID_ADDRESS, () -> assertCarries(IPV6, server), IPV6, "an scm or cma entry");
            }
        }
    }

    @Test
    public void cmaListensOnIpv4ThoughAnIpv6AddressHasThePortInUse() throws IOException {
        try (InterfaceAdapter other = openCmaAt(SECOND_IPV6);
                TestEndpoint holder = new TestEndpoint(other);
                TestEndpoint server = TestEndpoint.open(CMA)) {
            long qualifier = holder.servicePoint().qualifier();
            server.adapter().createPublicServicePoint(qualifier, server.events());
            for (String address : List.of(IPV4, IPV6)) {
                server.sibling().endpoint().connect(IaAddress.of(address), qualifier, TIMEOUT);
                assertEquals(
                        Events.expect(server.events(), EventType.CONNECTION_REQUEST)
                                .request()
                                .remoteAddress(),
                        IaAddress.of(address));
            }
        }
    }

    @Test
    public void cmaReachesALinkLocalPeerOnItsOwnInterface() {
        try (TestEndpoint server = TestEndpoint.open(CMA)) {
            server.sibling()
                    .endpoint()
                    .connect(IaAddress.of(LINK_LOCAL), server.servicePoint().qualifier(), TIMEOUT);
            assertEquals(server.nextRequest().remoteAddress(), IaAddress.of(LINK_LOCAL + "%eth0"));
        }
    }

    @Test
    public void cmaRefusesAPeerOfAVersionThatItsAdapterLacks() throws IOException {
        for (List<String> ownAndPeer : List.of(List.of(IPV4, IPV6), List.of(IPV6, IPV4))) {
            try (InterfaceAdapter adapter = openCmaAt(ownAndPeer.get(0));
                    TestEndpoint server = new TestEndpoint(adapter)) {
                assertRefused(
                        INVALID_ADDRESS,
                        () -> assertCarries(ownAndPeer.get(1), server),
                        "cannot reach " + ownAndPeer.get(1),
                        "but only " + ownAndPeer.get(0));
            }
        }
    }

    @Test
    public void cmaRefusesAnAddressThatItCannotUse() {
        assertRefused(PROVIDER_NOT_FOUND, () -> openCmaAt("2001:db8::9"), "2001:db8::9 is not an address of this host");
        assertRefused(PROVIDER_NOT_FOUND, () -> openCmaAt(LINK_LOCAL), LINK_LOCAL + "%eth0");
    }

    @Test
    public void aJvmWithoutIpv6KeepsIpv4AndSaysWhyItRefusesTheRest() {
        String flag = "java.net.preferIPv4Stack";
        PeerProcess child = PeerProcess.start(SCM, Map.of(), List.of(), List.of("-D" + flag + "=true"));
        try {
            child.run(unused -> {
                for (String entry : List.of(SCM, CMA)) {
                    try (TestEndpoint server = TestEndpoint.open(entry)) {
                        assertCarries(IPV4, server);
                        assertRefused(INVALID_ADDRESS, () -> assertCarries(IPV6, server), IPV6, flag);
                    }
                }
                assertRefused(PROVIDER_NOT_FOUND, () -> openCmaAt(IPV6), IPV6, flag);
            });
        } finally {
            child.kill();
        }
    }

    private static InterfaceAdapter openCmaAt(String address) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Path conf = Files.writeString(
                    scratch.directory().resolve("dat.conf"),
                    "cma u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 \"" + address + " 0\" \"\"");
            return SharedAdapters.open("cma", Map.of("jdapl.conf", conf.toString()));
        }
    }

    /** Within a host the source of a connection is its destination, which shows the version that it has used. */
    private static void assertCarries(String address, TestEndpoint server) {
        TestEndpoint client = server.sibling();
        client.endpoint().connect(IaAddress.of(address), server.servicePoint().qualifier(), TIMEOUT);
        ConnectionRequest request = server.nextRequest();
        assertEquals(request.remoteAddress(), IaAddress.of(address));
        request.accept(server.useDepth(1));
        server.expect(EventType.ESTABLISHED);
        client.expect(EventType.ESTABLISHED);
        Contents.write(client.memory(), 0, LENGTH, address.hashCode());
        server.receive(LENGTH, 1);
        client.send(LENGTH, 2);
        client.expectSuccess(Operation.SEND, 2, LENGTH);
        server.expectSuccess(Operation.RECEIVE, 1, LENGTH);
        Contents.assertHoldsOnly(server.memory(), 0, LENGTH, address.hashCode());
    }
}
