package org.jdapl.internal.proxy.client;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DevicePort;
import org.jdapl.internal.common.os.Topology;
import org.jdapl.internal.proxy.wire.Requests.Wish;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class DeviceProbeTest {

    @DataProvider
    public Object[][] limits() {
        return new Object[][] {{"0", false}, {"65536", false}, {"8388608", true}, {"unlimited", true}};
    }

    @Test(dataProvider = "limits")
    public void softLimitOnLockedMemoryDecides(String soft, boolean enough) throws IOException {
        try (Folder root = new Folder()) {
            root.write(
                    "proc/self/limits",
                    "Max locked memory         " + soft + "              unlimited            bytes\n");
            assertEquals(DeviceProbe.mayLockMemory(new Topology(root.path())), enough);
        }
    }

    @Test
    public void shortageIsTheAnswerToADemandForMss() {
        DatException shortage = new DatException(ReturnType.INSUFFICIENT_RESOURCES, "no memory");
        assertSame(expectThrows(DatException.class, () -> probeDespite(shortage, Optional.of(Locality.MSS))), shortage);
    }

    @Test
    public void shortageLeavesTheProxyItsOtherLocalities() {
        DatException shortage = new DatException(ReturnType.INSUFFICIENT_RESOURCES, "no memory");
        assertFalse(probeDespite(shortage, Optional.empty()).reachesDevice());
    }

    @Test
    public void missingDeviceIsLeftToTheProxy() {
        DatException missing = new DatException(ReturnType.PROVIDER_NOT_FOUND, "no device");
        assertFalse(probeDespite(missing, Optional.of(Locality.MSS)).reachesDevice());
    }

    private static Wish probeDespite(DatException failure, Optional<Locality> wanted) {
        AbstractProvider provider = new AbstractProvider() {
            @Override
            public DevicePort locate(RegistryEntry entry) {
                throw failure;
            }

            @Override
            public Set<String> libraries() {
                return Set.of("libfailing");
            }

            @Override
            protected CmAttributes describeCm(DeviceAttributes device) {
                throw new UnsupportedOperationException();
            }

            @Override
            protected ConnectionManager createCm(CmContext context) {
                throw new UnsupportedOperationException();
            }
        };
        RegistryEntry entry = (RegistryEntry) Proxy.newProxyInstance(
                RegistryEntry.class.getClassLoader(),
                new Class<?>[] {RegistryEntry.class},
                (proxy, method, arguments) -> method.getName());
        return DeviceProbe.probe(provider, entry, wanted, Settings.of(Map.of()));
    }
}
