package org.jdapl.internal.openib.card;

import static org.testng.Assert.assertEquals;

import java.util.Set;
import org.jdapl.dat.Capability;
import org.testng.annotations.Test;

public final class OnDemandPagingTest {
    @Test
    public void deviceNeedsEveryOperationThatWeAllow() {
        assertEquals(
                OnDemandPaging.capabilitiesOf(3, 0x3f, 1),
                Set.of(Capability.ON_DEMAND_PAGING, Capability.IMPLICIT_ON_DEMAND_PAGING));
        assertEquals(OnDemandPaging.capabilitiesOf(1, 0x0f, 1), Set.of(Capability.ON_DEMAND_PAGING));
        assertEquals(OnDemandPaging.capabilitiesOf(2, 0x3f, 1), Set.of());
        assertEquals(OnDemandPaging.capabilitiesOf(3, 0x3f, 0), Set.of());
        for (int missing : new int[] {1, 2, 4, 8}) {
            assertEquals(OnDemandPaging.capabilitiesOf(3, 0x3f ^ missing, 1), Set.of());
        }
    }
}
