package org.jdapl.registry;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import java.util.List;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.testng.annotations.Test;

public final class EntryRankingTest {
    @Test
    public void nearestCardComesFirstAndSharedMemoryLast() {
        Registry registry = Fixtures.registry(line("shm", "dev0 1", "host")
                + line("soft", "dev0 1", "none")
                + line("far", "dev0 1", "21")
                + line("absent", "dev0 1", "")
                + line("broken", "dev9 1", "10")
                + line("near", "dev0 1", "10"));
        assertEquals(registry.ranked(), List.of("broken", "near", "far", "soft", "shm"));
        assertEquals(registry.openBest().name(), "test.conf:6");
    }

    @Test
    public void registryWithNothingUsableGivesAReason() {
        Fixtures.assertNotFound(
                Fixtures.registry(line("absent", "dev0 1", ""))::openBest, "test.conf", "no such device");
    }

    @Test
    public void shortageIsNotReportedAsAMissingProvider() {
        Registry registry = Fixtures.registry(line("starved", "starved", "10") + line("absent", "dev9 1", "21"));
        DatException failure = expectThrows(DatException.class, registry::openBest);
        assertEquals(failure.type(), ReturnType.INSUFFICIENT_RESOURCES);
        Fixtures.assertContains(failure.getMessage(), "no memory");
    }

    private static String line(String name, String device, String place) {
        return Fixtures.line(name, "libfake.so.2", device).replace("\"\"\n", "\"" + place + "\"\n");
    }
}
