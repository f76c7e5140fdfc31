package org.jdapl.tests.conformance;

import java.util.Arrays;
import org.jdapl.dat.Capability;
import org.jdapl.tests.differential.Script;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.Side;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Random scripts must go on every entry as they do on scif0. The entries take the seeds in turn. */
public final class RandomScriptTest {
    @DataProvider
    public static Object[][] scripts() {
        Object[] entries = ConformanceCase.entries();
        return Arrays.stream(Script.seeds())
                .mapToObj(seed -> new Object[] {entries[Math.floorMod(seed, entries.length)], seed})
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "scripts")
    public void scriptGoesAsOnScif0(String entry, long seed) {
        try (Side side = SharedAdapters.newSide(entry, "near")) {
            Capabilities.require(side, Capability.MEMORY_WINDOWS);
        }
        Script.run(entry, seed).assertSameAs(Script.run(Script.REFERENCE, seed));
    }
}
