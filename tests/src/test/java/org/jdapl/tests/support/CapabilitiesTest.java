package org.jdapl.tests.support;

import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.lang.reflect.Proxy;
import java.util.stream.Stream;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.registry.Dat;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Shows that a lost capability is a failure, and that only one which was never there is a reason to skip. */
public final class CapabilitiesTest {
    private static final String ENTRY = "ofa-v2-scif0-m";

    @DataProvider
    public static Object[] declared() {
        return Stream.of(Capability.values()).filter(Dat.query(ENTRY)::supports).toArray();
    }

    @Test(dataProvider = "declared")
    public void caseThatNeedsALostCapabilityFails(Capability lost) {
        AdapterAttributes real = Dat.query(ENTRY);
        AdapterAttributes damaged = (AdapterAttributes) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {AdapterAttributes.class},
                (proxy, method, arguments) -> method.getName().equals("supports") && lost.equals(arguments[0])
                        ? false
                        : method.invoke(real, arguments));

        String report = expectThrows(AssertionError.class, () -> Capabilities.require(damaged, lost))
                .getMessage();

        assertTrue(report.contains(lost.name()), report);
    }

    @Test
    public void caseThatNeedsWhatTheDeviceNeverHadIsSkipped() {
        assertThrows(SkipException.class, () -> Capabilities.require(Dat.query(ENTRY), Capability.OTHER_HOSTS));
    }
}
