package org.jdapl.tests.interop;

import org.jdapl.tests.support.Localities;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.Side;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Each pair of localities on the verbs device. It needs a proxy, and the entries that {@code tests/verbs} adds. */
public final class LocalityInterop {
    @DataProvider
    public Object[][] pairs() {
        return Localities.pairs();
    }

    @Test(dataProvider = "pairs")
    public void movesCheckedData(String active, String passive) {
        try (Side first = newSide(active, "active");
                Side second = newSide(passive, "passive")) {
            Localities.assertMoveData(first, second);
        }
    }

    private static Side newSide(String locality, String role) {
        Side side = SharedAdapters.newSide(Localities.entry(Transport.MCM.entry(), locality), role);
        Localities.assertHas(side.adapter(), locality);
        return side;
    }
}
