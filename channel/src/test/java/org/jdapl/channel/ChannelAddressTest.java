package org.jdapl.channel;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class ChannelAddressTest {
    private static final String FABRIC = "ib:1:2:" + "0".repeat(32) + ":00000100";

    @DataProvider
    public Object[][] addresses() {
        return new Object[][] {
            {"node1:7000", "node1"},
            {"  node1:7000\r\n", "node1"},
            {"\"192.0.2.7:7000\"", "192.0.2.7"},
            {"[node1]:7000", "node1"},
            {"[" + FABRIC + "]:7000", FABRIC},
            {" " + FABRIC + ":7000 ", FABRIC}
        };
    }

    @Test(dataProvider = "addresses")
    public void readsAnAddressAsTypedAndAsPrinted(String typed, String host) {
        ChannelAddress address = ChannelAddress.parse(typed);
        assertEquals(address, new ChannelAddress(host, 7000));
        assertEquals(ChannelAddress.parse(address.toString()), address);
    }

    @DataProvider
    public Object[] mistakes() {
        return new Object[] {
            "", "node1", "node1:", ":7000", "7000", "node1:0", "node1:65536", "tcp://node1:7000", FABRIC
        };
    }

    @Test(dataProvider = "mistakes")
    public void refusesAnythingElseWithAnExample(String typed) {
        String message = expectThrows(IllegalArgumentException.class, () -> ChannelAddress.parse(typed))
                .getMessage();
        assertTrue(message.contains("node1:7000"), message);
    }
}
