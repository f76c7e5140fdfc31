package org.jdapl.internal.proxy.server;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import org.jdapl.dat.DatException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class BudgetTest {
    @DataProvider
    public Object[][] resources() {
        return new Object[][] {
            {new Cost(1, 0, 0), "vm.max_map_count"}, {new Cost(0, 1, 0), "ulimit -n"}, {Cost.ofHeap(1), "-Xmx"}
        };
    }

    @Test(dataProvider = "resources")
    public void neitherAClientNorAUserTakesAll(Cost unit, String remedy) {
        Budget budget = new Budget(unit.times(1000));
        Budget.Account first = budget.open(1);
        assertEquals(fill(first, unit, remedy), 500);
        assertEquals(fill(budget.open(1), unit, remedy), 250);
        assertEquals(fill(budget.open(1), unit, remedy), 0);
        assertEquals(fill(budget.open(2), unit, remedy), 125);
        first.give(unit.times(500));
        assertEquals(fill(budget.open(2), unit, remedy), 312);
    }

    private static int fill(Budget.Account account, Cost unit, String remedy) {
        for (int taken = 0; ; taken++) {
            try {
                account.take(unit);
            } catch (DatException refusal) {
                assertTrue(refusal.getMessage().contains(remedy), refusal.getMessage());
                return taken;
            }
        }
    }
}
