package org.jdapl.tests.guest;

import static org.jdapl.dat.Counter.CACHE_EVICTIONS;
import static org.jdapl.dat.Counter.PINNED_BYTES;
import static org.jdapl.dat.ReturnType.INSUFFICIENT_RESOURCES;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.Map;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Test;

/** Registration at the limit on locked memory. It runs in the guest, as a user who may lock {@link #LIMIT}. */
public final class LockedMemoryChecks {
    private static final String ENTRY = "ofa-v2-rxe0-1s";
    private static final int MIB = 1 << 20;
    private static final int LIMIT = 8 * MIB;

    @Test
    public void cacheEvictsAndTriesAgainUntilAllIsHeld() {
        try (TestEndpoint testEndpoint = TestEndpoint.open(ENTRY)) {
            RegistrationCache cache = testEndpoint
                    .zone()
                    .createRegistrationCache(
                            CacheOptions.builder().maxBytes(Long.MAX_VALUE).build());
            ByteBuffer buffer = ByteBuffer.allocateDirect(4 * LIMIT);
            for (int offset = 0; offset < buffer.capacity(); offset += MIB) {
                cache.release(cache.acquire(buffer, offset, MIB));
            }
            long pinned = cache.counters().get(PINNED_BYTES);
            assertTrue(LIMIT / 2 < pinned && pinned <= LIMIT, cache.counters().toString());
            assertEquals(cache.counters().get(CACHE_EVICTIONS), (buffer.capacity() - pinned) / MIB);

            LocalMemoryRegion held = cache.acquire(buffer, 0, 5 * MIB);
            assertRefused(INSUFFICIENT_RESOURCES, () -> cache.acquire(buffer, LIMIT, 5 * MIB), LIMIT, "ulimit -l");
            assertFalse(held.isClosed());
            // Merged with the registration that is held, this range would pass the limit.
            cache.acquire(buffer, 4 * MIB, 2 * MIB);
            assertEquals(cache.counters().get(PINNED_BYTES), 7 * MIB);
        }
    }

    @Test
    public void chunksThatDoNotAllFitLeaveNothingLocked() {
        try (InterfaceAdapter adapter =
                SharedAdapters.open(ENTRY, Map.of("jdapl.chunk.threshold", "1M", "jdapl.chunk.size", "1M"))) {
            ProtectionZone zone = adapter.createProtectionZone();
            String before = Proc.status("VmPin");
            assertRefused(INSUFFICIENT_RESOURCES, () -> zone.allocate(2L * LIMIT), LIMIT);
            assertEquals(Proc.status("VmPin"), before);
            LocalMemoryRegion fits = zone.allocate(LIMIT / 2);
            assertTrue(fits.remote().chunkCount() >= 4);
            assertNotEquals(Proc.status("VmPin"), before);
            fits.close();
            assertEquals(Proc.status("VmPin"), before);
        }
    }
}
