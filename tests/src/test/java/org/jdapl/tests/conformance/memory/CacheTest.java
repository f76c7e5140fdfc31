package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.Counter.CACHE_EVICTIONS;
import static org.jdapl.dat.Counter.CACHE_HITS;
import static org.jdapl.dat.Counter.CACHE_MERGES;
import static org.jdapl.dat.Counter.CACHE_MISSES;
import static org.jdapl.dat.Counter.DEREGISTRATIONS;
import static org.jdapl.dat.Counter.PINNED_BYTES;
import static org.jdapl.dat.Counter.REGISTRATIONS;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Counters;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Allocations;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Buffers;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** The registration cache moves the right bytes, and gives peers no more than was asked for. */
public final class CacheTest extends OneProcessCase {
    private static final Set<Privilege> WRITABLE = Set.of(LOCAL_WRITE, REMOTE_WRITE);

    @Factory(dataProvider = "devices")
    public CacheTest(String entry) {
        super(entry);
    }

    @Test(groups = Groups.SMOKE)
    public void offsetsAreTheBuffersIndexesWhateverIsCached() {
        local.connect(remote);
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer buffer = ByteBuffer.allocateDirect(10_000)
                .put(Contents.bytes(10_000, 0))
                .position(7)
                .limit(9);
        for (int[] range : new int[][] {{5000, 100}, {5010, 20}, {4000, 1050}, {0, 1}, {9999, 1}}) {
            LocalMemoryRegion region = cache.acquire(buffer, range[0], range[1]);
            assertSends(region, range[0], range[1], range[0]);
            assertEquals(region.getByte(range[0]), Contents.bytes(1, range[0])[0]);
            cache.release(region);
        }
        assertEquals(List.of(buffer.position(), buffer.limit()), List.of(7, 9));
        Counters counters = cache.counters();
        assertEquals(
                Stream.of(CACHE_HITS, CACHE_MISSES, CACHE_MERGES, PINNED_BYTES)
                        .map(counters::get)
                        .toList(),
                List.of(1L, 4L, 1L, 1102L));
        LocalMemoryRegion middle = cache.acquire(buffer, 4000, 10);
        assertRefused(INVALID_PARAMETER, () -> local.endpoint().postSend(middle, 0, 10, 1), "acquired", 4000);
        assertRefused(INVALID_PARAMETER, () -> local.endpoint().postSend(middle, Long.MIN_VALUE, 10, 1), "acquired");
        assertRefused(INVALID_PARAMETER, () -> local.endpoint().postSend(middle, 5095, 10, 1), "acquired", 5100);
    }

    /** The buffers are large, so that the C library may give their pages back and later map others in their place. */
    @Test
    public void reusedAddressesNeverMoveStaleBytes() {
        local.connect(remote);
        CacheOptions options = CacheOptions.builder().maxEntries(20).build();
        RegistrationCache outgoing = local.zone().createRegistrationCache(options);
        RegistrationCache incoming = remote.zone().createRegistrationCache(options);
        Set<Long> addresses = new HashSet<>();
        int rounds = 1000;
        for (int round = 0; round < rounds; round++) {
            ByteBuffer source = ByteBuffer.allocateDirect(256 << 10).put(100, Contents.bytes(2000, round));
            ByteBuffer target = ByteBuffer.allocateDirect(256 << 10);
            try (LocalMemoryRegion from = outgoing.acquire(source, 100, 2000);
                    LocalMemoryRegion to = incoming.acquire(target, 300, 2000)) {
                addresses.add(Buffers.addressOf(source));
                remote.endpoint().postReceive(to, 300, 2000, round);
                local.endpoint().postSend(from, 100, 2000, round);
                local.expectSuccess(SEND, round, 2000);
                remote.expectSuccess(RECEIVE, round, 2000);
            }
            assertEquals(target.slice(300, 2000), ByteBuffer.wrap(Contents.bytes(2000, round)), "round " + round);
            // Half are freed by force, and half are left to the collector without telling the cache.
            if (round % 2 == 0) {
                outgoing.invalidate(source);
                incoming.invalidate(target);
                Buffers.free(source);
                Buffers.free(target);
            } else if (round % 200 == 99) {
                System.gc();
            }
        }
        assertTrue(addresses.size() < rounds, "no address was used again, so this shows nothing");
        assertEquals(outgoing.counters().get(CACHE_HITS), 0);
    }

    @Test
    public void twoBuffersOverOneAddressShareNothing() {
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer buffer = ByteBuffer.allocateDirect(100);
        assertNotEquals(cache.acquire(buffer.duplicate(), 0, 100), cache.acquire(buffer, 0, 100));
        assertEquals(cache.counters().get(CACHE_HITS), 0);
    }

    @Test
    public void heldRegionOutlivesAMerge() {
        local.connect(remote);
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer buffer = ByteBuffer.allocateDirect(300).put(Contents.bytes(300, 0));
        LocalMemoryRegion first = cache.acquire(buffer, 0, 200);
        LocalMemoryRegion merged = cache.acquire(buffer, 100, 200);
        assertSends(first, 0, 200, 0);
        cache.release(first);
        assertTrue(first.isClosed());
        assertSame(cache.acquire(buffer, 0, 300), merged);
        assertSends(merged, 0, 300, 0);
    }

    @Test
    public void hitAllocatesNothing() throws InterruptedException {
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer buffer = ByteBuffer.allocateDirect(1000);
        Set<Privilege> none = Set.of();
        Allocations.assertAllocatesNothing(() -> {
            for (int offset = 0; offset < 1000; offset += 100) {
                cache.release(cache.acquire(buffer, offset, 50));
                cache.acquire(buffer, offset, 50, none).close();
            }
        });
        assertEquals(cache.counters().get(REGISTRATIONS), 20);
    }

    @Test
    public void peerGetsNoMoreRangeThanWasAskedFor() {
        require(Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        RegistrationCache cache = remote.zone().createRegistrationCache();
        ByteBuffer buffer = ByteBuffer.allocateDirect(1000);
        cache.acquire(buffer, 0, 1000, WRITABLE);
        RemoteRegion part = cache.acquire(buffer, 100, 50, WRITABLE).remote(100, 50);
        local.connect(remote);
        Contents.write(local.memory(), 0, 51, 1);
        local.endpoint().postRdmaWrite(local.memory(), 0, 50, part, 0, 1);
        local.expectSuccess(RDMA_WRITE, 1, 50);
        awaitWrites(local);
        assertEquals(buffer.slice(100, 50), ByteBuffer.wrap(Contents.bytes(50, 1)));
        assertWriteRefused(RemoteRegion.of(part.address(), 51, part.key()));
        assertEquals(buffer.get(150), 0);
    }

    @Test
    public void peerGetsNoMorePrivilegeThanWasAskedFor() {
        require(Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        RegistrationCache cache = remote.zone()
                .createRegistrationCache(
                        CacheOptions.builder().keepsRemoteAccess(true).build());
        ByteBuffer buffer = ByteBuffer.allocateDirect(100);
        cache.release(cache.acquire(buffer, 0, 100, Set.of(LOCAL_WRITE, REMOTE_READ, REMOTE_WRITE)));
        local.connect(remote);
        assertWriteRefused(cache.acquire(buffer, 0, 100, Set.of(REMOTE_READ)).remote(0, 100));
    }

    @Test(groups = Groups.SMOKE)
    public void peersAccessEndsAtTheReleaseThoughAnotherHoldsTheSameRange() {
        require(Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        RegistrationCache cache = remote.zone().createRegistrationCache();
        ByteBuffer buffer = ByteBuffer.allocateDirect(100);
        cache.acquire(buffer, 0, 100, WRITABLE);
        LocalMemoryRegion region = cache.acquire(buffer, 0, 100, WRITABLE);
        RemoteRegion remoteRegion = region.remote(0, 100);
        cache.release(region);
        local.connect(remote);
        assertWriteRefused(remoteRegion);
    }

    @Test
    public void applicationMayKeepRemoteAccess() {
        require(Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        RegistrationCache cache = remote.zone()
                .createRegistrationCache(
                        CacheOptions.builder().keepsRemoteAccess(true).build());
        ByteBuffer buffer = ByteBuffer.allocateDirect(1000);
        cache.release(cache.acquire(buffer, 10, 900, WRITABLE));
        RemoteRegion remoteRegion;
        try (LocalMemoryRegion region = cache.acquire(buffer, 100, 50, WRITABLE)) {
            remoteRegion = region.remote(100, 50);
        }
        local.connect(remote);
        Contents.write(local.memory(), 0, 50, 1);
        local.endpoint().postRdmaWrite(local.memory(), 0, 50, remoteRegion, 0, 1);
        local.expectSuccess(RDMA_WRITE, 1, 50);
        awaitWrites(local);
        assertEquals(buffer.slice(100, 50), ByteBuffer.wrap(Contents.bytes(50, 1)));
        assertEquals(cache.counters().get(CACHE_HITS), 1);
    }

    @Test
    public void evictedBufferCanBeCollected() {
        RegistrationCache cache = local.zone()
                .createRegistrationCache(CacheOptions.builder().maxEntries(1).build());
        WeakReference<ByteBuffer> first = useNewBuffer(cache);
        useNewBuffer(cache);
        Waiting.until("the first buffer is collected", () -> {
            System.gc();
            return first.get() == null;
        });
    }

    @Test
    public void smallRangesKeepOnlySoManyBuffersAliveButALargePoolStays() {
        RegistrationCache cache = local.zone()
                .createRegistrationCache(
                        CacheOptions.builder().maxBufferBytes(40_000).build());
        ByteBuffer pool = ByteBuffer.allocateDirect(100_000);
        for (int i = 0; i < 50; i++) {
            cache.release(cache.acquire(pool, 0, 1));
            cache.release(cache.acquire(ByteBuffer.allocateDirect(1000), 0, 1));
        }
        assertEquals(cache.counters().get(CACHE_HITS), 49);
        assertEquals(cache.counters().get(PINNED_BYTES), 1 + 30);
    }

    @Test
    public void windowNeedsACacheThatKeepsRemoteAccess() {
        require(Capability.MEMORY_WINDOWS);
        local.connect(remote);
        LocalMemoryRegion region = remote.zone().createRegistrationCache().acquire(ByteBuffer.allocateDirect(8), 0, 8);
        MemoryWindow window = remote.zone().createMemoryWindow();
        assertRefused(
                PRIVILEGES_VIOLATION,
                () -> remote.endpoint()
                        .postBind(window, region, 0, 8, Set.of(REMOTE_WRITE), 1, CompletionFlags.DEFAULT),
                "keepsRemoteAccess");
    }

    @Test
    public void threadsShareACacheThatIsTooSmall() {
        RegistrationCache cache = local.zone()
                .createRegistrationCache(CacheOptions.builder().maxEntries(4).build());
        ByteBuffer buffer = ByteBuffer.allocateDirect(1000);
        List<Background<Void>> threads = IntStream.range(0, 3)
                .mapToObj(seed -> Background.run(() -> {
                    Random random = new Random(seed);
                    for (int i = 0; i < 300; i++) {
                        int offset = 100 * random.nextInt(8) + random.nextInt(3);
                        LocalMemoryRegion region = cache.acquire(buffer, offset, 50);
                        assertEquals(region.remote(offset, 50).length(), 50);
                        cache.release(region);
                    }
                }))
                .toList();
        threads.forEach(Background::result);
        Counters counters = cache.counters();
        assertEquals(counters.get(CACHE_HITS) + counters.get(CACHE_MISSES), 900);
        assertTrue(counters.get(REGISTRATIONS) - counters.get(DEREGISTRATIONS) <= 4, counters.toString());
        cache.clear();
        assertEquals(cache.counters().get(PINNED_BYTES), 0);
    }

    @Test
    public void adapterCountsForItsCachesAndRegions() {
        Counters before = local.adapter().counters();
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer buffer = ByteBuffer.allocateDirect(100);
        local.zone().allocate(1000);
        cache.acquire(buffer, 0, 100).close();
        cache.acquire(buffer, 0, 100).close();
        assertEquals(local.adapter().counters().since(before).get(CACHE_HITS), 1);
        assertEquals(local.adapter().counters().since(before).get(PINNED_BYTES), 1100);
        cache.clear();
        cache.close();
        Counters counters = local.adapter().counters().since(before);
        assertEquals(
                Stream.of(CACHE_HITS, CACHE_MISSES, CACHE_EVICTIONS, REGISTRATIONS, DEREGISTRATIONS, PINNED_BYTES)
                        .map(counters::get)
                        .toList(),
                List.of(1L, 1L, 1L, 2L, 1L, 1000L));
    }

    @Test
    public void mistakesAreRefusedAndCostNoEntry() {
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer buffer = ByteBuffer.allocateDirect(100);
        LocalMemoryRegion region = cache.acquire(buffer, 0, 100);
        cache.release(region);
        region.close();
        assertRefused(INVALID_STATE, region::remote, "remote(offset, length)");
        assertRefused(INVALID_STATE, () -> cache.release(region), "released");
        assertRefused(INVALID_HANDLE, () -> cache.release(local.memory()), "not acquired");
        assertRefused(
                INVALID_HANDLE, () -> local.zone().createRegistrationCache().release(region), "not acquired");
        assertRefused(INVALID_PARAMETER, () -> cache.acquire(ByteBuffer.allocate(8), 0, 8), "heap");
        for (int[] range :
                new int[][] {{-1, 8}, {101, 0}, {8, -1}, {93, 8}, {Integer.MAX_VALUE, 8}, {8, Integer.MAX_VALUE}}) {
            assertRefused(INVALID_PARAMETER, () -> cache.acquire(buffer, range[0], range[1]), range[0], range[1], 100);
        }
        ByteBuffer readOnly = buffer.asReadOnlyBuffer();
        assertRefused(PRIVILEGES_VIOLATION, () -> cache.acquire(readOnly, 0, 8, Set.of(LOCAL_WRITE)), "read-only");
        assertEquals(cache.acquire(readOnly, 0, 8).privileges(), Set.of());
        assertRefused(
                INVALID_PARAMETER,
                () -> local.zone()
                        .createRegistrationCache(
                                CacheOptions.builder().maxBytes(-1).build()),
                "maxBytes");
        assertSame(cache.acquire(buffer, 1, 2), region);

        local.zone().close();
        assertTrue(cache.isClosed() && region.isClosed());
        cache.release(region);
        cache.invalidate(buffer);
        assertRefused(INVALID_HANDLE, () -> cache.acquire(buffer, 1, 2), "closed");
    }

    @Test
    public void methodIsTheFirstThatTheDeviceHas() {
        assertEquals(attributes().named().get("JDAPL_REG_METHOD"), "cache");
        try (InterfaceAdapter adapter = SharedAdapters.open(entry, Map.of("jdapl.reg.methods", "odp,direct"))) {
            boolean onDemand = adapter.attributes().supports(Capability.ON_DEMAND_PAGING);
            assertTrue(adapter.attributes().named().get("JDAPL_REG_METHOD").startsWith(onDemand ? "odp" : "direct"));
            RegistrationCache cache = adapter.createProtectionZone().createRegistrationCache();
            LocalMemoryRegion region = cache.acquire(ByteBuffer.allocateDirect(100), 0, 100);
            assertEquals(cache.counters().get(PINNED_BYTES), onDemand ? 0 : 100);
            cache.release(region);
            assertEquals(region.isClosed(), !onDemand);
        }
        assertRefused(
                INVALID_PARAMETER,
                () -> SharedAdapters.open(entry, Map.of("jdapl.reg.methods", "pin")),
                "JDAPL_REG_METHODS");
    }

    private static WeakReference<ByteBuffer> useNewBuffer(RegistrationCache cache) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(100);
        cache.release(cache.acquire(buffer, 0, 100));
        return new WeakReference<>(buffer);
    }

    private void assertSends(LocalMemoryRegion region, int offset, int length, long seed) {
        remote.receive(length, 1);
        local.endpoint().postSend(region, offset, length, 2);
        local.expectSuccess(SEND, 2, length);
        remote.expectSuccess(RECEIVE, 1, length);
        Contents.assertHolds(remote.memory(), 0, length, seed);
    }

    private void assertWriteRefused(RemoteRegion target) {
        local.endpoint().postRdmaWrite(local.memory(), 0, target.length(), target, 0, 9);
        local.expectRefusal(RDMA_WRITE, 9, CompletionStatus.REMOTE_ACCESS);
    }
}
