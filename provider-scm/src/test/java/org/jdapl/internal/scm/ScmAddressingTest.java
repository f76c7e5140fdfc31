package org.jdapl.internal.scm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Settings;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.Test;

/** The choice of addresses and ports. Nothing here opens a socket. */
public class ScmAddressingTest {
    private static final ScmAddressing.Interface LO = new ScmAddressing.Interface("lo", IaAddress.of("127.0.0.1"));
    private static final ScmAddressing.Interface IB = new ScmAddressing.Interface("ib0", IaAddress.of("198.51.100.1"));
    private static final ScmAddressing.Interface ETH = new ScmAddressing.Interface("eth0", IaAddress.of("203.0.113.1"));

    private static ScmAddressing addressing(String setting, boolean oneHost, ScmAddressing.Interface... interfaces) {
        return ScmAddressing.of(Settings.of(Map.of("DAPL_SCM_NETDEV", setting)), oneHost, () -> List.of(interfaces));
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
    public void theSettingNamesAnInterface() {
        assertEquals(addressing("ib0", true, LO, IB, ETH).address(), IB.address());
        assertFails(
                ReturnType.INVALID_PARAMETER, "DAPL_SCM_NETDEV is 'eth1'", () -> addressing("eth1", false, LO, ETH));
    }

    @Test
    public void aDeviceForOneHostStaysOnLoopback() {
        ScmAddressing addressing = addressing("", true, LO, ETH);
        assertEquals(addressing.listener(1), new InetSocketAddress(LO.address().host(), 1001));
        assertEquals(addressing.target(IaAddress.of("127.0.1.1"), 1), addressing.listener(1));
        assertFails(
                ReturnType.INVALID_ADDRESS, "not an address of this host", () -> addressing.target(ETH.address(), 1));
    }

    @Test
    public void qualifiersFoldIntoPortsOtherThanZero() {
        ScmAddressing addressing = addressing("", false, ETH);
        assertEquals(
                addressing.target(IB.address(), 65_000),
                new InetSocketAddress(IB.address().host(), 464));
        assertFails(ReturnType.INVALID_PARAMETER, "64536", () -> addressing.listener(64_536));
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
