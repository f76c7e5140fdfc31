package org.jdapl.internal.common.core;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.List;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.cm.Locality;
import org.testng.annotations.Test;

public final class PlatformParametersTest {
    @Test
    public void proxyIsAskedForInManyWays() {
        for (String field : List.of("proxy", " PROXY ", "'proxy'", "proxy=yes", "proxy=1;")) {
            assertEquals(PlatformParameters.parse(field), new PlatformParameters(true, Optional.empty(), List.of()));
        }
        for (String field :
                List.of("proxy=mxs", "Proxy = MXS", "proxy:mxs", "proxy mxs", "mxs,proxy", "proxy locality=mxs")) {
            assertEquals(
                    PlatformParameters.parse(field),
                    new PlatformParameters(true, Optional.of(Locality.MXS), List.of()));
        }
    }

    @Test
    public void proxyCanBeDeclined() {
        for (String field : List.of("", " ", "proxy=off", "noproxy")) {
            assertEquals(PlatformParameters.parse(field), new PlatformParameters(false, Optional.empty(), List.of()));
        }
    }

    @Test
    public void vendorsWordsPass() {
        for (String field : List.of("driver_name=tavor", "mxm", "proto=ib", "mss=1460")) {
            assertEquals(
                    PlatformParameters.parse(field), new PlatformParameters(false, Optional.empty(), List.of(field)));
        }
        assertTrue(PlatformParameters.parse("driver_name=tavor proxy").proxied());
    }

    @Test
    public void misspellingIsRefused() {
        for (String field : List.of(
                "porxy",
                "prox",
                "prxy=mxs",
                "use_proxy",
                "--proxy",
                "mxs",
                "msx",
                "locality=mfo",
                "proxy=",
                "proxy=msx",
                "proxy mxx",
                "no proxy",
                "proxy=mss proxy=mfo")) {
            String message = expectThrows(field, DatException.class, () -> PlatformParameters.parse(field))
                    .getMessage();
            assertTrue(message.startsWith("field 8 is '" + field + "', but must be"), message);
        }
    }
}
