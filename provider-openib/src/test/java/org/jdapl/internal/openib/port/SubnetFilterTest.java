package org.jdapl.internal.openib.port;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.List;
import java.util.Map;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.address.Gid;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class SubnetFilterTest {
    private static final Gid OURS = new Gid(0xfe80_0000_0000_0001L, 7);

    @DataProvider
    public Object[][] prefixes() {
        return new Object[][] {
            {"", true},
            {"fe80:0:0:1", true},
            {"FE80:0000:0000:0001::", true},
            {"0xfe80000000000001", true},
            {"fe80:0:0:1::/64", true},
            {"fe80000000000001", true},
            {"fe80::", false},
            {"fe80:0:1:1", false}
        };
    }

    @Test(dataProvider = "prefixes")
    public void onlyInfiniBandPortsOfOtherSubnetsAreRefused(String prefix, boolean passes) {
        Settings settings = Settings.of(Map.of("JDAPL_SUBNET_PREFIX", prefix));
        SubnetFilter.require(settings, "port 1", true, OURS);
        if (passes) {
            SubnetFilter.require(settings, "port 1", false, OURS);
        } else {
            DatException failure =
                    expectThrows(DatException.class, () -> SubnetFilter.require(settings, "port 1", false, OURS));
            assertEquals(failure.type(), ReturnType.PROVIDER_NOT_FOUND);
            assertTrue(
                    failure.getMessage().contains(OURS + ", which is not in the subnet " + prefix),
                    failure.getMessage());
        }
    }

    @Test
    public void malformedPrefixIsRefusedOnAnyPort() {
        for (String prefix : List.of("fe80", "fe80:0:0:0:1", "fe800::", "::", "0xfe80", "10.0.0.0/8")) {
            Settings settings = Settings.of(Map.of("JDAPL_SUBNET_PREFIX", prefix));
            assertEquals(
                    expectThrows(DatException.class, () -> SubnetFilter.require(settings, "port 1", true, OURS))
                            .type(),
                    ReturnType.INVALID_PARAMETER,
                    prefix);
        }
    }
}
