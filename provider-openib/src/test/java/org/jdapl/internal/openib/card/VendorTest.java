package org.jdapl.internal.openib.card;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import org.testng.annotations.Test;

public class VendorTest {
    @Test
    public void deviceWithNoVendorIsSoftRoceOnlyIfItHasAtomics() {
        assertEquals(Vendor.of(0, true), Vendor.SOFT_ROCE);
        assertEquals(Vendor.of(0, false), Vendor.OTHER);
    }

    @Test
    public void onlyTheDepthOfMlx5UnderAnOlderKernelIsProbed() {
        assertTrue(Vendor.MELLANOX.mayOverstate(32768));
        assertTrue(Vendor.MELLANOX.mayOverstate(16384));
        assertFalse(Vendor.MELLANOX.mayOverstate(8192), "mlx5 under a newer kernel");
        assertFalse(Vendor.MELLANOX.mayOverstate(16351), "mlx4");
        assertFalse(Vendor.OTHER.mayOverstate(16384), "mana");
    }
}
