package org.jdapl.internal.nio.move;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.config.Settings;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class NioSettingsTest {
    @DataProvider
    public static String[] sameSubnets() {
        return new String[] {
            "192.0.2.0/24,10.0.0.7",
            " 192.0.2.0/24 , 10.0.0.7/32,\r\n",
            "\"192.0.2.0/24 10.0.0.7\"",
            "'192.0.2.0/24','10.0.0.7'",
            "\"192.0.2.0/24\", \"10.0.0.7\"",
            "::ffff:192.0.2.0/120 [::ffff:10.0.0.7]",
            "192.0.2.77 / 24;\u00a010.0.0.7"
        };
    }

    @DataProvider
    public static String[][] mistakes() {
        return new String[][] {
            {"JDAPL_NIO_SUBNETS", "192.0.2.0/33", "'192.0.2.0/33' is not"},
            {"JDAPL_NIO_SUBNETS", "10.0.0.0/8,192.0.256.0/24", "'192.0.256.0/24' is not"},
            {"JDAPL_NIO_SUBNETS", "192.0.2/24", "'192.0.2/24' is not"},
            {"JDAPL_NIO_SUBNETS", "010.0.0.0/8", "'010.0.0.0/8' is not"},
            {"JDAPL_NIO_SUBNETS", "2001:db8::/129", "'2001:db8::/129' is not"},
            {"JDAPL_NIO_SUBNETS", "2001:db8/32", "'2001:db8/32' is not"},
            {"JDAPL_NIO_SUBNETS", "::ffff:192.0.2.0/24", "'::ffff:192.0.2.0/24' is not"},
            {"JDAPL_NIO_SUBNETS", "fe80::/64", "link-local"},
            {"JDAPL_NIO_SUBNETS", "node1", "'node1' is not"},
            {"JDAPL_NIO_SUBNETS", "192.0.2.0/24", "JDAPL_NIO_ENTRY"},
            {"JDAPL_NIO_ENTRY", "ofa-v2-ib0", "JDAPL_NIO_SUBNETS"},
            {"JDAPL_NIO_RING_SIZE", "100K", "a power of two"},
            {"JDAPL_NIO_RING_SIZE", "1G", "a size from"},
            {"JDAPL_NIO_THRESHOLD", "lots", "JDAPL_NIO_THRESHOLD"},
            {"JDAPL_NIO_HOLD_MS", "-1", "JDAPL_NIO_HOLD_MS"}
        };
    }

    @Test(dataProvider = "sameSubnets")
    public void subnetsAsPeopleTypeThemAreTheSame(String typed) {
        assertEquals(
                subnets(typed),
                List.of(
                        new Subnet(IaAddress.of("192.0.2.0").host(), 24),
                        new Subnet(IaAddress.of("10.0.0.7").host(), 32)));
    }

    @Test(dataProvider = "mistakes")
    public void mistakeIsNamed(String name, String value, String expected) {
        String message = expectThrows(DatException.class, () -> NioSettings.of(Settings.of(Map.of(name, value))))
                .getMessage();
        assertTrue(message.contains(name) && message.contains(expected), message);
    }

    @Test
    public void subnetHasExactlyItsRange() throws UnknownHostException {
        Subnet subnet = subnets("192.0.2.128/25").get(0);
        assertTrue(subnet.contains(InetAddress.getByName("192.0.2.128")));
        assertTrue(subnet.contains(InetAddress.getByName("192.0.2.255")));
        assertFalse(subnet.contains(InetAddress.getByName("192.0.2.127")));
        assertFalse(subnet.contains(InetAddress.getByName("192.0.3.128")));
        assertFalse(subnet.contains(InetAddress.getByName("c000:280::")));
        assertTrue(subnets("0.0.0.0/0").get(0).contains(InetAddress.getByName("203.0.113.9")));
    }

    @Test
    public void ipv6SubnetHasExactlyItsRange() throws UnknownHostException {
        Subnet subnet = subnets("[2001:DB8:0:1F::7]/60").get(0);
        assertTrue(subnet.contains(InetAddress.getByName("2001:db8:0:10::")));
        assertTrue(subnet.contains(InetAddress.getByName("2001:db8:0:1f:ffff:ffff:ffff:ffff")));
        assertFalse(subnet.contains(InetAddress.getByName("2001:db8:0:f:ffff:ffff:ffff:ffff")));
        assertFalse(subnet.contains(InetAddress.getByName("2001:db8:0:20::")));
        assertFalse(subnets("2001:db8::1").get(0).contains(InetAddress.getByName("2001:db8::")));
        Subnet all = subnets("::/0").get(0);
        assertTrue(all.contains(InetAddress.getByName("fd00::1")));
        assertFalse(all.contains(InetAddress.getByName("192.0.2.1")));
        assertFalse(all.contains(InetAddress.getByName("fe80::1")));
    }

    private static List<Subnet> subnets(String typed) {
        return NioSettings.of(Settings.of(Map.of("JDAPL_NIO_ENTRY", "ofa-v2-ib0", "JDAPL_NIO_SUBNETS", typed)))
                .subnets();
    }
}
