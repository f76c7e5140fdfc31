package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.Counter.CACHE_HITS;
import static org.jdapl.dat.Counter.CACHE_MISSES;
import static org.jdapl.dat.Counter.PINNED_BYTES;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertAllRefusedAsClosed;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotSame;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.Capability;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Allocations;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Buffers;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Views that are new each time hit the registration cache by their address. */
public final class CacheByAddressTest extends OneProcessCase {
    @Factory(dataProvider = "devices")
    public CacheByAddressTest(String entry) {
        super(entry);
    }

    /** Each range overlaps its neighbours. */
    @Test
    public void freshSlicesMissOnceForEachRange() {
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer chunk = ByteBuffer.allocateDirect(3000);
        for (int i = 0; i < 2600; i++) {
            cache.release(cache.acquireByAddress(chunk.slice(100 * (7 * i % 26), 150)));
        }
        assertEquals(cache.counters().get(CACHE_MISSES), 26);
        assertEquals(cache.counters().get(CACHE_HITS), 2600 - 26);
    }

    @Test(groups = Groups.SMOKE)
    public void offsetOfLeadsToTheViewsBytesWhateverIsCached() {
        local.connect(remote);
        RegistrationCache outgoing = local.zone().createRegistrationCache();
        RegistrationCache incoming = remote.zone().createRegistrationCache();
        ByteBuffer sources = ByteBuffer.allocateDirect(1000).put(0, Contents.bytes(1000, 0));
        for (int[] range : new int[][] {{500, 100}, {510, 20}, {450, 100}, {400, 300}, {599, 1}, {600, 0}}) {
            ByteBuffer source = sources.slice(7, 900).position(range[0] - 7).limit(range[0] - 7 + range[1]);
            ByteBuffer target = ByteBuffer.allocateDirect(400).position(400 - range[1]);
            try (LocalMemoryRegion from = outgoing.acquireByAddress(source);
                    LocalMemoryRegion to = incoming.acquireByAddress(target)) {
                remote.endpoint().postReceive(to, to.offsetOf(target), range[1], 1);
                local.endpoint().postSend(from, from.offsetOf(source), range[1], 2);
                local.expectSuccess(SEND, 2, range[1]);
                remote.expectSuccess(RECEIVE, 1, range[1]);
            }
            assertEquals(target, ByteBuffer.wrap(Contents.bytes(range[1], range[0])));
        }
        assertEquals(outgoing.counters().get(CACHE_HITS), 3);
        assertEquals(outgoing.counters().get(PINNED_BYTES), 300);
    }

    @Test
    public void hitAllocatesNothing() throws InterruptedException {
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer chunk = ByteBuffer.allocateDirect(1000);
        cache.release(cache.acquireByAddress(chunk));
        ByteBuffer view = chunk.slice(100, 50);
        Allocations.assertAllocatesNothing(() -> {
            LocalMemoryRegion region = cache.acquireByAddress(view);
            assertTrue(region.offsetOf(view) == 100);
            cache.release(region);
        });
        assertEquals(cache.counters().get(CACHE_MISSES), 1);
    }

    @Test
    public void cacheAgreesWithAListOfRanges() {
        record Cached(int start, int end, boolean readOnly, LocalMemoryRegion region) {}
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer chunk = ByteBuffer.allocateDirect(500);
        List<Cached> model = new ArrayList<>();
        Random random = new Random(1);
        for (int step = 0; step < 500; step++) {
            int start = 10 * random.nextInt(40);
            int end = start + 10 * (1 + random.nextInt(10));
            boolean readOnly = random.nextBoolean();
            ByteBuffer view = (readOnly ? chunk.asReadOnlyBuffer() : chunk).slice(start, end - start);
            List<Cached> before = List.copyOf(model);
            if (random.nextInt(10) == 0) {
                cache.invalidate(view);
                model.removeIf(old -> old.start < end && start < old.end);
            } else {
                LocalMemoryRegion region = cache.acquireByAddress(view, Set.of());
                List<LocalMemoryRegion> covering = model.stream()
                        .filter(old -> old.readOnly == readOnly && old.start <= start && end <= old.end)
                        .map(Cached::region)
                        .toList();
                if (covering.isEmpty()) {
                    model.removeIf(old -> old.readOnly == readOnly && start <= old.start && old.end <= end);
                    model.add(new Cached(start, end, readOnly, region));
                } else {
                    assertTrue(covering.contains(region), "step " + step);
                }
                assertEquals(region.isReadOnly(), readOnly);
                cache.release(region);
            }
            for (Cached old : before) {
                assertEquals(old.region.isClosed(), !model.contains(old), "step " + step);
            }
            assertEquals(
                    cache.counters().get(PINNED_BYTES),
                    model.stream().mapToLong(old -> old.end - old.start).sum());
        }
    }

    /** The buffers are large, so that the C library may give their pages back and later map others in their place. */
    @Test
    public void invalidatedMemoryIsNeverHitAgainAtItsAddress() {
        RegistrationCache cache = local.zone().createRegistrationCache();
        Set<Long> addresses = new HashSet<>();
        int rounds = 50;
        for (int round = 0; round < rounds; round++) {
            ByteBuffer chunk = ByteBuffer.allocateDirect(256 << 10);
            addresses.add(Buffers.addressOf(chunk));
            LocalMemoryRegion superseded = cache.acquireByAddress(chunk.slice(100, 10));
            cache.release(cache.acquireByAddress(chunk.slice(50, 100)));
            cache.invalidate(chunk.limit(0));
            Buffers.free(chunk);
            assertTrue(superseded.isClosed());
        }
        assertTrue(addresses.size() < rounds, "no address was used again, so this shows nothing");
        assertEquals(cache.counters().get(CACHE_HITS), 0);
        assertEquals(cache.counters().get(PINNED_BYTES), 0);
    }

    @Test
    public void entryKeepsItsMemoryAliveUntilALimitEvictsIt() {
        RegistrationCache cache = local.zone()
                .createRegistrationCache(
                        CacheOptions.builder().maxBufferBytes(400).build());
        WeakReference<ByteBuffer> first = useNewChunk(cache);
        System.gc();
        assertFalse(first.refersTo(null));
        for (int i = 0; i < 4; i++) {
            useNewChunk(cache);
        }
        assertEquals(cache.counters().get(PINNED_BYTES), 400);
        Waiting.until("the first chunk is collected", () -> {
            System.gc();
            return first.refersTo(null);
        });
    }

    @Test
    public void remoteAccessCoversOnlyTheViewAndEndsAtTheRelease() {
        require(Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer chunk = ByteBuffer.allocateDirect(1000);
        LocalMemoryRegion whole = cache.acquireByAddress(chunk, Set.of(REMOTE_READ));
        LocalMemoryRegion part = cache.acquireByAddress(chunk.slice(100, 50), Set.of(REMOTE_READ));
        assertNotSame(part, whole);
        assertEquals(part.length(), 50);
        cache.release(part);
        assertTrue(part.isClosed());
    }

    @Test
    public void threadsShareACacheThatIsTooSmall() {
        RegistrationCache cache = local.zone()
                .createRegistrationCache(CacheOptions.builder().maxEntries(4).build());
        ByteBuffer chunk = ByteBuffer.allocateDirect(200).put(0, Contents.bytes(200, 0));
        List<Background<Void>> threads = IntStream.range(0, 3)
                .mapToObj(seed -> Background.run(() -> {
                    Random random = new Random(seed);
                    for (int i = 0; i < 300; i++) {
                        ByteBuffer view = chunk.slice(20 * random.nextInt(8), 20 + random.nextInt(20));
                        try (LocalMemoryRegion region = cache.acquireByAddress(view)) {
                            assertEquals(region.view(region.offsetOf(view), view.remaining()), view);
                        }
                    }
                }))
                .toList();
        threads.forEach(Background::result);
        assertEquals(cache.counters().get(CACHE_HITS) + cache.counters().get(CACHE_MISSES), 900);
        cache.clear();
        assertEquals(cache.counters().get(PINNED_BYTES), 0);
    }

    @Test
    public void mistakesAreRefusedAndCostNoEntry() {
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer chunk = ByteBuffer.allocateDirect(100);
        ByteBuffer view = chunk.slice(10, 50);
        LocalMemoryRegion region = cache.acquireByAddress(view);
        assertRefused(INVALID_PARAMETER, () -> cache.acquireByAddress(ByteBuffer.allocate(8)), "heap");
        assertRefused(
                PRIVILEGES_VIOLATION,
                () -> cache.acquireByAddress(view.asReadOnlyBuffer(), Set.of(LOCAL_WRITE)),
                "read-only");
        assertRefused(INVALID_PARAMETER, () -> region.offsetOf(ByteBuffer.allocate(8)), "heap");
        assertRefused(INVALID_PARAMETER, () -> region.offsetOf(chunk.slice(9, 8)), "offset -1", "outside");
        assertRefused(INVALID_PARAMETER, () -> region.offsetOf(chunk.slice(11, 50)), "offset 1", "outside");
        cache.invalidate(ByteBuffer.allocate(8));
        cache.invalidate(chunk.slice(20, 0));
        assertSame(cache.acquireByAddress(view.duplicate()), region);
        assertNotSame(cache.acquire(view, 0, 50), region);
        cache.close();
        assertAllRefusedAsClosed(() -> cache.acquireByAddress(view), () -> region.offsetOf(view));
    }

    private static WeakReference<ByteBuffer> useNewChunk(RegistrationCache cache) {
        ByteBuffer chunk = ByteBuffer.allocateDirect(1000);
        cache.release(cache.acquireByAddress(chunk.slice(10, 100)));
        return new WeakReference<>(chunk);
    }
}
