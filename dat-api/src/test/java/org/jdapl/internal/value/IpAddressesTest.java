package org.jdapl.internal.value;

import static org.testng.Assert.assertEquals;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import org.testng.annotations.Test;

public final class IpAddressesTest {
    @Test
    public void nameStandsForIpv4UnlessOnlyIpv6HasARoute() throws UnknownHostException {
        InetAddress ipv4 = IpAddresses.resolve("192.0.2.1");
        InetAddress otherIpv4 = IpAddresses.resolve("192.0.2.2");
        InetAddress ipv6 = IpAddresses.resolve("2001:db8::1");
        InetAddress otherIpv6 = IpAddresses.resolve("2001:db8::2");
        List<InetAddress> both = List.of(ipv6, ipv4, otherIpv6, otherIpv4);

        assertEquals(IpAddresses.choose(both, host -> true), ipv4);
        assertEquals(IpAddresses.choose(both, host -> false), ipv4);
        assertEquals(IpAddresses.choose(both, otherIpv6::equals), otherIpv6);
        assertEquals(IpAddresses.choose(List.of(ipv4, otherIpv4), otherIpv4::equals), ipv4);
        assertEquals(IpAddresses.choose(List.of(ipv6, otherIpv6), host -> false), ipv6);
    }

    @Test
    public void onlyAnIpv6AddressParsesAsOne() {
        assertEquals(IpAddresses.parseIpv6("[FE80:0::1%3]").map(IpAddresses::text), Optional.of("fe80::1%3"));
        for (String other : List.of("localhost", "192.0.2.1", "[192.0.2.1]", "eth0:1", "[::1]:7", "[::1", "[", "")) {
            assertEquals(IpAddresses.parseIpv6(other), Optional.empty(), other);
        }
    }
}
