package org.jdapl.internal.scm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmAddress;
import org.jdapl.internal.common.config.Settings;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.Test;

/** The choice of addresses and ports. Nothing here listens or sends a packet. */
public class ScmAddressingTest {
    private static final HostAddress LO = up("lo", "127.0.0.1");
    private static final HostAddress ROUTED = up("lo", "192.0.2.9");
    private static final HostAddress DOCKER = up("docker0", "172.17.0.1");
    private static final HostAddress IB = up("ib0", "198.51.100.1");
    private static final HostAddress ETH = up("eth0", "203.0.113.1");
    private static final HostAddress ALIAS = new HostAddress("eth0", "eth0:1", IaAddress.of("203.0.113.2"), true);
    private static final HostAddress DOWN = new HostAddress("eth2", "eth2", IaAddress.of("192.0.2.1"), false);
    private static final HostAddress LO6 = up("lo", "::1");
    private static final HostAddress ETH6 = up("eth0", "2001:db8::1");
    private static final HostAddress ETH6_SECOND = up("eth0", "fd00::1");
    private static final HostAddress ETH_LINK = up("eth0", "fe80::1%2");
    private static final HostAddress IB6 = up("ib0", "2001:db8:1::1");

    private static HostAddress up(String name, String address) {
        return new HostAddress(name, name, IaAddress.of(address), true);
    }

    private static ScmAddressing addressing(String setting, boolean oneHost, HostAddress... host) {
        return ScmAddressing.of(
                Settings.of(Map.of("DAPL_SCM_NETDEV", setting)), oneHost, List.of(), () -> List.of(host));
    }

    private static ScmAddressing ofDevice(List<String> own, HostAddress... host) {
        return ScmAddressing.of(Settings.of(Map.of()), false, own, () -> List.of(host));
    }

    /** The first address is the one that peers are given. */
    private static void assertListensAt(ScmAddressing addressing, HostAddress... expected) {
        assertEquals(addressing.address(), expected[0].address());
        assertEquals(
                addressing.listeners(1),
                Stream.of(expected)
                        .map(own -> new InetSocketAddress(own.address().host(), 1001))
                        .toList());
    }

    private static void assertFails(ReturnType type, String part, ThrowingRunnable call) {
        DatException failure = expectThrows(DatException.class, call);
        assertEquals(failure.type(), type);
        assertTrue(failure.getMessage().contains(part), failure.getMessage());
    }

    @Test
    public void prefersEthernetThenInfiniBandThenLoopback() {
        assertEquals(addressing("", false, LO, IB, ETH).address(), ETH.address());
        assertEquals(addressing("", false, LO, IB).address(), IB.address());
        assertEquals(addressing("", false, LO).address(), LO.address());
    }

    @Test
    public void prefersTheDevicesOwnInterfaceAndStillListensOnTheFirst() {
        assertListensAt(ofDevice(List.of("ib0"), LO, ETH, IB), IB, ETH);
        assertListensAt(ofDevice(List.of("eth0"), LO, ETH, ALIAS, IB), ETH);
        assertListensAt(ofDevice(List.of("absent", "eth2", "lo", "ib0", "eth0"), LO, DOWN, ETH, IB), IB, ETH);
        assertListensAt(ofDevice(List.of("eth2"), LO, DOWN, ETH), ETH);
    }

    @Test
    public void avoidsAddressesThatOtherHostsCannotReach() {
        HostAddress linkLocal = up("usb0", "169.254.3.1");
        assertListensAt(addressing("", false, LO, DOWN, DOCKER, ETH), ETH, DOCKER);
        assertListensAt(addressing("", false, LO, linkLocal, IB), IB, linkLocal);
        assertListensAt(addressing("", false, LO, ROUTED, DOCKER), ROUTED);
        assertListensAt(addressing("", false, LO, ROUTED, ETH), ETH, ROUTED);
        assertListensAt(addressing("", false, LO, DOCKER), DOCKER);
    }

    @Test
    public void aDualStackHostGivesIpv4AndListensOnIpv6Too() {
        assertListensAt(ofDevice(List.of("eth0"), LO, LO6, ETH, ETH_LINK), ETH);
        assertListensAt(ofDevice(List.of("eth0"), LO, LO6, ETH, ETH6, ETH6_SECOND, ETH_LINK), ETH, ETH6, ETH6_SECOND);
        assertListensAt(ofDevice(List.of("ib0"), LO, LO6, ETH, IB6), ETH, IB6);
        assertListensAt(addressing("eth0", false, LO, ETH, ETH6, ETH_LINK, IB6), ETH, ETH6);
        assertListensAt(addressing("203.0.113.1", false, LO, ETH, ETH6), ETH);
    }

    @Test
    public void ipv6ComesBeforeIpv4ThatOtherHostsCannotReach() {
        assertListensAt(ofDevice(List.of("ib0"), LO6, ETH6, ETH_LINK, IB6), IB6, ETH6);
        assertListensAt(ofDevice(List.of(), LO, LO6, ETH6), ETH6, LO, LO6);
        assertListensAt(ofDevice(List.of(), LO, LO6, DOCKER, ETH6), ETH6, DOCKER);
        assertListensAt(ofDevice(List.of("eth0"), LO, ETH_LINK), ETH_LINK, LO);
        assertListensAt(ofDevice(List.of(), LO, LO6, ETH_LINK), LO, LO6);
        assertListensAt(ofDevice(List.of(), LO6, ETH_LINK), LO6);
    }

    @Test
    public void theSettingTakesAnIpv6AddressInAnyForm() {
        assertListensAt(addressing("eth0", false, ETH_LINK, ETH6), ETH6);
        assertListensAt(addressing("[2001:DB8:0::1]", false, ETH, ETH6, ETH6_SECOND), ETH6);
        assertListensAt(addressing("::ffff:203.0.113.1", false, ETH, ETH6), ETH);
        assertListensAt(addressing("fe80::1", false, ETH, ETH_LINK), ETH_LINK);
        assertFails(ReturnType.INVALID_PARAMETER, "link-local", () -> addressing("eth0", false, LO, ETH_LINK));
        assertFails(ReturnType.INVALID_PARAMETER, "eth0 (fe80::1%2)", () -> addressing("fe80::1%3", false, ETH_LINK));
    }

    @Test
    public void anIpv6SocketGoesOnTheWireAsItsSocketAddress() {
        ByteBuffer bytes = ByteBuffer.allocate(IaAddress.BYTES);
        CmAddress.of(new InetSocketAddress(ETH_LINK.address().host(), 0x1234)).write(bytes, 0);
        assertEquals(
                bytes.array(), ScriptedPeerCase.hex("0a001234 00000000 fe800000 00000000 00000000 00000001 00000000"));
    }

    @Test
    public void theSettingTakesAnAliasOrAnAddress() {
        assertListensAt(addressing("lo", true, LO, ROUTED), ROUTED, LO);
        assertListensAt(addressing("eth0", true, LO, ETH, ALIAS), ETH);
        assertListensAt(addressing("eth0:1", true, LO, ETH, ALIAS), ALIAS);
        assertListensAt(addressing("203.0.113.2", true, LO, ETH, ALIAS), ALIAS);
        assertListensAt(addressing("127.0.0.1", true, LO, ROUTED), LO);
        assertListensAt(addressing("127.0.0.2", true, LO), up("lo", "127.0.0.2"));
        for (String wrong : List.of("eth2", "eth0:2", "203.0.113.3", "0.0.0.0", "127.0.0.256")) {
            assertFails(
                    ReturnType.INVALID_PARAMETER,
                    "lo (127.0.0.1), eth0:1 (203.0.113.2), eth2 (192.0.2.1, down)",
                    () -> addressing(wrong, false, LO, ALIAS, DOWN));
        }
    }

    @Test
    public void theSettingNamesAnInterface() {
        assertEquals(addressing("ib0", true, LO, IB, ETH).address(), IB.address());
        assertFails(
                ReturnType.INVALID_PARAMETER, "DAPL_SCM_NETDEV is 'eth1'", () -> addressing("eth1", false, LO, ETH));
    }

    @Test
    public void aDeviceForOneHostStaysOnLoopback() {
        ScmAddressing addressing = addressing("", true, LO, ETH);
        assertListensAt(addressing, LO);
        assertEquals(
                addressing.target(IaAddress.of("127.0.1.1"), 1),
                addressing.listeners(1).get(0));
        assertFails(
                ReturnType.INVALID_ADDRESS, "not an address of this host", () -> addressing.target(ETH.address(), 1));
    }

    @Test
    public void qualifiersFoldIntoPortsOtherThanZero() {
        ScmAddressing addressing = addressing("", false, ETH);
        assertEquals(
                addressing.target(IB.address(), 65_000),
                new InetSocketAddress(IB.address().host(), 464));
        assertFails(ReturnType.INVALID_PARAMETER, "64536", () -> addressing.listeners(64_536));
    }

    @Test
    public void aFabricAddressIsRefused() {
        IaAddress fabric = IaAddress.ofFabric(1, 2, new byte[16], 4);
        assertFails(
                ReturnType.INVALID_ADDRESS,
                "ucm",
                () -> addressing("", false, ETH).target(fabric, 1));
    }
}
