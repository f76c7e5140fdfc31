package org.jdapl.tests.conformance.transfer;

import java.util.stream.Stream;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.tests.differential.Script;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Cards;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Random scripts must go on every entry as they do on scif0. The entries take the seeds in turn. */
@Test(groups = Groups.SMOKE)
public final class RandomScriptTest {
    @DataProvider
    public static Object[][] scripts() {
        return Stream.of(Script.assign(Entries.listed(), Script.seeds()))
                .filter(script -> Entries.isChosen((String) script[0]))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "scripts")
    public void scriptGoesAsOnScif0(String entry, long seed) {
        Script.Scope scope;
        try (TestEndpoint testEndpoint = SharedAdapters.newTestEndpoint(entry, "local")) {
            Capabilities.require(testEndpoint, Capability.ATOMICS, Capability.SHARED_RECEIVE_QUEUES);
            AdapterAttributes attributes = testEndpoint.adapter().attributes();
            scope = new Script.Scope(
                    attributes.supports(Capability.MEMORY_WINDOWS), !Cards.flushesFromOldest(attributes));
        }
        Script.run(entry, seed, scope).assertSameAs(Script.run(Script.REFERENCE, seed, scope));
    }
}
