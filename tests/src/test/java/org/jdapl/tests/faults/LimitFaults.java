package org.jdapl.tests.faults;

import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.testng.Assert.assertFalse;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.registry.Dat;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** scif0's counts of objects, up to their limits and past them. {@code BadInputTest} does the same for sizes. */
public final class LimitFaults extends FaultCase {
    @DataProvider
    public static Object[] firstOfSharedMemory() {
        return Stream.of(sharedMemory()).limit(1).toArray();
    }

    @Test(dataProvider = "sharedMemory")
    public void dispatchersReachTheirLimit(String entry) {
        try (InterfaceAdapter adapter = Dat.open(entry)) {
            assertLimit(adapter.attributes().maxDispatchers(), () -> adapter.createEventDispatcher(1));
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void regionsReachTheirLimit(String entry) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(8);
        try (InterfaceAdapter adapter = Dat.open(entry)) {
            ProtectionZone zone = adapter.createProtectionZone();
            assertLimit(adapter.attributes().maxRegions(), () -> zone.register(buffer));
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void windowsReachTheirLimit(String entry) {
        try (InterfaceAdapter adapter = Dat.open(entry)) {
            assertLimit(adapter.attributes().maxWindows(), adapter.createProtectionZone()::createMemoryWindow);
        }
    }

    private static void assertLimit(int limit, Supplier<DatObject> maker) {
        DatObject first = maker.get();
        for (int count = 1; count < limit; count++) {
            maker.get();
        }
        // What the handshake does not need of its share is the application's too.
        assertRefused(
                ReturnType.INSUFFICIENT_RESOURCES,
                () -> {
                    for (int more = 0; more < 16; more++) {
                        maker.get();
                    }
                },
                limit);
        first.close();
        assertFalse(maker.get().isClosed());
    }
}
