package org.jdapl.internal.openib.cma;

import static org.jdapl.dat.ReturnType.PROVIDER_NOT_FOUND;
import static org.jdapl.internal.openib.cma.CmaConnectionManagerTest.assertFails;
import static org.testng.Assert.assertEquals;

import org.jdapl.dat.IaAddress;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Field 7 of a cma entry. */
public class CmaLocalAddressTest {
    @DataProvider
    public Object[] loopback() {
        return new Object[] {"lo 0", "lo", " lo\t1 ", "127.0.0.1 0"};
    }

    @Test(dataProvider = "loopback")
    public void firstWordIsAnInterfaceOrAnAddress(String field) {
        assertEquals(CmaLocalAddress.addressesOf(field).primary(), IaAddress.of("127.0.0.1"));
    }

    @DataProvider
    public Object[] ipv6() {
        return new Object[] {"2001:db8::1 0", "[2001:db8::1] 0", "2001:DB8:0:0:0:0:0:1"};
    }

    @Test(dataProvider = "ipv6")
    public void ipv6AddressIsTheAdaptersOnlyOne(String field) {
        assertEquals(CmaLocalAddress.addressesOf(field), CmaAddresses.of(IaAddress.of("2001:db8::1")));
    }

    @Test
    public void badIpv6AddressesAreRefusedWithTheCause() {
        assertFails(PROVIDER_NOT_FOUND, "is no IPv6 address", () -> CmaLocalAddress.addressesOf("2001:db8:::1 0"));
        assertFails(PROVIDER_NOT_FOUND, "as in fe80::1%eth0", () -> CmaLocalAddress.addressesOf("fe80::1 0"));
        assertFails(PROVIDER_NOT_FOUND, "has a port", () -> CmaLocalAddress.addressesOf("[2001:db8::1]:7000 0"));
    }

    /** The JDK would read the last as an address, and ask the resolver about the one before it. */
    @DataProvider
    public Object[] unknown() {
        return new Object[] {"", "jdapl-none0", "127.0.0.256", "127.1"};
    }

    @Test(dataProvider = "unknown")
    public void otherWordsAreRefusedWithTheInterfacesThatExist(String word) {
        assertFails(
                PROVIDER_NOT_FOUND,
                "there is no network interface '" + word + "'",
                () -> CmaLocalAddress.addressesOf(word));
        assertFails(PROVIDER_NOT_FOUND, "lo (127.0.0.1)", () -> CmaLocalAddress.addressesOf(word));
    }
}
