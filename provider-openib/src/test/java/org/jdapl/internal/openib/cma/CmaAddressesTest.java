package org.jdapl.internal.openib.cma;

import static org.jdapl.dat.ReturnType.INVALID_ADDRESS;
import static org.jdapl.internal.openib.cma.CmaConnectionManagerTest.assertFails;
import static org.testng.Assert.assertEquals;

import java.util.List;
import java.util.Map;
import org.jdapl.dat.IaAddress;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** An adapter whose interface has addresses of both IP versions. */
public class CmaAddressesTest extends CmaFixture {
    private static final List<String> OWN = List.of("192.0.2.1", "2001:db8::1", "fd00::1", "fe80::1%7");
    private static final CmaAddresses DUAL_STACK =
            new CmaAddresses(OWN.stream().map(IaAddress::of).toList());

    @Test
    public void listenerHasAnIdForEachAddress() {
        open(DUAL_STACK, Map.of());
        cm.listen(5000, requests::add).close();
        assertEquals(sources, OWN);
        assertEquals(journal.stream().filter("listen 5000"::equals).count(), OWN.size());
        assertEquals(journal.stream().filter("destroy"::equals).count(), OWN.size());
    }

    @DataProvider
    public Object[][] peers() {
        return new Object[][] {
            {"198.51.100.1", "192.0.2.1"},
            {"2001:db8::2", "2001:db8::1"},
            {"fd00::2", "fd00::1"},
            {"fe80::2", "fe80::1%7"},
            {"::1", "192.0.2.1"}
        };
    }

    @Test(dataProvider = "peers")
    public void connectStartsFromTheAddressNearestThePeer(String peer, String source) {
        open(DUAL_STACK, Map.of());
        cm.connect(owner, IaAddress.of(peer), 5000, new byte[0]);
        assertEquals(sources, List.of(source));
    }

    @Test
    public void onlyTheBitsOfTheSubnetOutweighTheOrder() {
        CmaAddresses addresses = CmaAddresses.of(
                IaAddress.of("2001:db8:0:80::1"), IaAddress.of("2001:db8:0:80::ff01"), IaAddress.of("2001:db8:0:1::1"));
        assertEquals(addresses.sourceFor(IaAddress.of("2001:db8:0:80::ff02")), IaAddress.of("2001:db8:0:80::1"));
        assertEquals(addresses.sourceFor(IaAddress.of("2001:db8:0:2::1")), IaAddress.of("2001:db8:0:1::1"));
    }

    @Test
    public void peerOfAnotherVersionIsRefused() {
        assertFails(
                INVALID_ADDRESS,
                "has no routable IPv6 address, but only 192.0.2.1",
                () -> cm.connect(owner, IaAddress.of("2001:db8::2"), 5000, new byte[0]));
        open(CmaAddresses.of(IaAddress.of("2001:db8::1")), Map.of());
        assertFails(INVALID_ADDRESS, "has no IPv4 address, but only 2001:db8::1", this::connect);
        assertEquals(sources, List.of());
    }
}
