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

    private static ScmAddressing home(String setting, boolean oneHost, ScmAddressing.Interface... interfaces) {
        return ScmAddressing.of(Settings.of(Map.of("DAPL_SCM_NETDEV", setting)), oneHost, () -> List.of(interfaces));
    }

    private static void assertRefused(ReturnType type, String part, ThrowingRunnable call) {
        DatException refusal = expectThrows(DatException.class, call);
        assertEquals(refusal.type(), type);
        assertTrue(refusal.getMessage().contains(part), refusal.getMessage());
    }

    @Test
    public void prefersEthernetThenInfiniBandThenLoopback() {
        assertEquals(home("", false, LO, IB, ETH).address(), ETH.address());
        assertEquals(home("", false, LO, IB).address(), IB.address());
        assertEquals(home("", false, LO).address(), LO.address());
    }

    @Test
    public void theSettingNamesAnInterface() {
        assertEquals(home("ib0", true, LO, IB, ETH).address(), IB.address());
        assertRefused(ReturnType.INVALID_PARAMETER, "DAPL_SCM_NETDEV is 'eth1'", () -> home("eth1", false, LO, ETH));
    }

    @Test
    public void aDeviceForOneHostStaysOnLoopback() {
        ScmAddressing home = home("", true, LO, ETH);
        assertEquals(home.listener(1), new InetSocketAddress(LO.address().host(), 1001));
        assertEquals(home.target(IaAddress.of("127.0.1.1"), 1), home.listener(1));
        assertRefused(ReturnType.INVALID_ADDRESS, "not an address of this host", () -> home.target(ETH.address(), 1));
    }

    @Test
    public void qualifiersFoldIntoPortsOtherThanZero() {
        ScmAddressing home = home("", false, ETH);
        assertEquals(
                home.target(IB.address(), 65_000),
                new InetSocketAddress(IB.address().host(), 464));
        assertRefused(ReturnType.INVALID_PARAMETER, "64536", () -> home.listener(64_536));
    }

    @Test
    public void aFabricAddressIsRefused() {
        IaAddress fabric = IaAddress.ofFabric(1, 2, new byte[16], 4);
        assertRefused(
                ReturnType.INVALID_ADDRESS, "ucm", () -> home("", false, ETH).target(fabric, 1));
    }
}
