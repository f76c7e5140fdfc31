package org.jdapl.tests.interop;

import org.jdapl.tests.support.Localities;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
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
        try (TestEndpoint first = newTestEndpoint(active, "active");
                TestEndpoint second = newTestEndpoint(passive, "passive")) {
            Localities.assertMoveData(first, second);
        }
    }

    private static TestEndpoint newTestEndpoint(String locality, String role) {
        TestEndpoint testEndpoint =
                SharedAdapters.newTestEndpoint(Localities.entry(Transport.MCM.entry(), locality), role);
        Localities.assertHas(testEndpoint.adapter(), locality);
        return testEndpoint;
    }
}
