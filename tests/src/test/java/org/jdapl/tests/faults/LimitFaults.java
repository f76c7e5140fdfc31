package org.jdapl.tests.faults;

import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.MappingQuota;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.Test;

/** scif0's counts of objects, up to their limits and past them. {@code BadInputTest} does the same for sizes. */
public final class LimitFaults extends FaultCase {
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

    @Test(dataProvider = "firstOfSharedMemory")
    public void mappingsAreRefusedWhileTheJvmStillHasSome(String entry) {
        PeerProcess child = PeerProcess.start(entry, Map.of());
        try (Scratch scratch = new Scratch()) {
            String file = scratch.file("page", 4096).toString();
            child.run(remote -> {
                List<ByteBuffer> held = new ArrayList<>();
                try (ProtectionZone zone = remote.adapter().createProtectionZone()) {
                    // Where the system allows more mappings than scif0 has keys, those run out first.
                    assertRefused(
                            ReturnType.INSUFFICIENT_RESOURCES,
                            () -> {
                                while (true) {
                                    zone.map(Path.of(file));
                                    // Between two live regions, a closed one still counts for the kernel.
                                    held.add(viewOfClosed(zone.map(Path.of(file))));
                                }
                            },
                            MappingQuota.systemLimit()
                                            < remote.adapter().attributes().maxRegions()
                                    ? "vm.max_map_count"
                                    : "");
                    Background.run(System::gc).result();
                }
                assertEquals(held.get(0).get(0), 0);
                held.clear();
                assertEquals(remote.zone().map(Path.of(file)).length(), 4096);
            });
        } finally {
            child.kill();
        }
    }

    private static void assertLimit(int limit, Supplier<DatObject> maker) {
        DatObject first = maker.get();
        for (int count = 1; count < limit; count++) {
            assertFalse(maker.get().isClosed());
        }
        // What the connection manager does not need of its share is the application's too.
        assertRefused(
                ReturnType.INSUFFICIENT_RESOURCES,
                () -> {
                    for (int more = 0; more < 16; more++) {
                        assertFalse(maker.get().isClosed());
                    }
                },
                limit);
        first.close();
        assertFalse(maker.get().isClosed());
    }

    private static ByteBuffer viewOfClosed(LocalMemoryRegion region) {
        try (region) {
            return region.view(0, 1);
        }
    }
}
