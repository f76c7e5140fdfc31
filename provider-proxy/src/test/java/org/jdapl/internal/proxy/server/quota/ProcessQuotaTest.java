package org.jdapl.internal.proxy.server.quota;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import org.jdapl.dat.DatException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class ProcessQuotaTest {
    @DataProvider
    public Object[][] resources() {
        return new Object[][] {
            {new ResourceCost(1, 0, 0), "vm.max_map_count"},
            {new ResourceCost(0, 1, 0), "ulimit -n"},
            {ResourceCost.ofHeap(1), "-Xmx"}
        };
    }

    @Test(dataProvider = "resources")
    public void neitherAClientNorAUserTakesAll(ResourceCost unit, String remedy) {
        ProcessQuota quota = new ProcessQuota(unit.times(1000));
        ProcessQuota.Account first = quota.open(1);
        assertEquals(fill(first, unit, remedy), 500);
        assertEquals(fill(quota.open(1), unit, remedy), 250);
        assertEquals(fill(quota.open(1), unit, remedy), 0);
        assertEquals(fill(quota.open(2), unit, remedy), 125);
        first.refund(unit.times(500));
        assertEquals(fill(quota.open(2), unit, remedy), 312);
    }

    private static int fill(ProcessQuota.Account account, ResourceCost unit, String remedy) {
        for (int taken = 0; ; taken++) {
            try {
                account.charge(unit);
            } catch (DatException exception) {
                assertTrue(exception.getMessage().contains(remedy), exception.getMessage());
                return taken;
            }
        }
    }
}
