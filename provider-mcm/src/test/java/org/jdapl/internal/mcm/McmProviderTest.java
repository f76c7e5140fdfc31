package org.jdapl.internal.mcm;

import static org.testng.Assert.assertEquals;

import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import org.jdapl.dat.spi.Provider;
import org.testng.annotations.Test;

/** The providers as the registry finds them. */
public class McmProviderTest {
    @Test
    public void areFoundAsTheServicesForTheirLibraries() {
        assertEquals(
                ServiceLoader.load(Provider.class).stream()
                        .map(found -> found.get().libraries())
                        .toList(),
                List.of(Set.of("libdaplomcm"), Set.of("libdaploucm")));
    }
}
