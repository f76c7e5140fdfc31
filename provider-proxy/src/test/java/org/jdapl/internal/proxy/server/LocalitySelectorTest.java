package org.jdapl.internal.proxy.server;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;

import org.jdapl.dat.DatException;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.proxy.wire.Requests.Wish;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class LocalitySelectorTest {
    @DataProvider
    public Object[][] choices() {
        return new Object[][] {
            {Locality.HST, "receives mcm proxyIn", Locality.MSS},
            {Locality.HST, "receives mcm proxyIn far", Locality.MXS},
            {Locality.HST, "receives mcm far", Locality.MSS},
            {Locality.HST, "receives proxyIn", Locality.MXS},
            {Locality.HST, "mcm proxyIn", Locality.MFO},
            {Locality.MSS, "receives mcm proxyIn far", Locality.MSS},
            {Locality.MXS, "mcm", Locality.MXS},
            {Locality.MFO, "receives mcm", Locality.MFO}
        };
    }

    @Test(dataProvider = "choices")
    public void choosesTheLocality(Locality wanted, String facts, Locality expected) {
        assertEquals(choose(wanted, facts), expected);
    }

    @Test
    public void mssNeedsMcmAndAProcessThatCanReceive() {
        assertThrows(DatException.class, () -> choose(Locality.MSS, "mcm"));
        assertThrows(DatException.class, () -> choose(Locality.MSS, "receives"));
    }

    private static Locality choose(Locality wanted, String facts) {
        return LocalitySelector.choose(
                new Wish("", "", "", wanted, true, facts.contains("far"), ""),
                facts.contains("receives"),
                facts.contains("mcm"),
                facts.contains("proxyIn"));
    }
}
