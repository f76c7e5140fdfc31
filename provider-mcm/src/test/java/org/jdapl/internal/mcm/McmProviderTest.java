package org.jdapl.internal.mcm;

import static org.testng.Assert.assertEquals;

import java.util.ServiceLoader;
import java.util.Set;
import org.jdapl.dat.spi.Provider;
import org.testng.annotations.Test;

/** The provider as the registry finds it. */
public class McmProviderTest {
    @Test
    public void isFoundAsTheServiceForItsLibrary() {
        assertEquals(
                ServiceLoader.load(Provider.class).findFirst().orElseThrow().libraries(), Set.of("libdaplomcm"));
    }
}
