package org.jdapl.tests.faults;

import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INSUFFICIENT_RESOURCES;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.Counter;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.internal.common.buffer.MappingQuota;
import org.jdapl.internal.common.os.DeferredCleanup;
import org.jdapl.messaging.Messenger;
import org.jdapl.registry.Registry;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Buffers;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Test;

/** Mappings, address space and direct memory run out, each in a JVM of its own. */
public final class MemoryShortageFaults extends FaultCase {
    private static final int MIB = 1 << 20;

    @Test(dataProvider = "firstOfSharedMemory")
    public void mappingsThatTheApplicationAddsLaterCountAndAreForgottenOnceGone(String entry) {
        inChild(entry, List.of(), side -> {
            TestEndpoint client = side.sibling();
            TestEndpoint server = side.sibling();
            client.memory();
            server.memory();
            long limit = MappingQuota.systemLimit();
            try (Scratch scratch = new Scratch();
                    FileChannel channel = FileChannel.open(scratch.file("page", 4096))) {
                Path file = scratch.file("page", 4096);
                side.zone().map(file);
                List<ByteBuffer> own = new ArrayList<>();
                for (long left = limit - 10_000 - mappings(); left > 0; left--) {
                    own.add(channel.map(FileChannel.MapMode.READ_ONLY, 0, 4096));
                }
                assertRefused(
                        INSUFFICIENT_RESOURCES,
                        () -> {
                            while (true) {
                                side.zone().map(file);
                            }
                        },
                        "vm.max_map_count");
                long spare = limit - mappings();
                assertTrue(spare > 6500 && spare < 8500, spare + " mappings are left");
                client.connect(server);
                assertMoves(client, Peer.of(server));
                own.forEach(Buffers::free);
                assertEquals(side.zone().map(file).length(), 4096);
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void regionsThatTheKernelMergesAreNotRefusedAndTheirGapsTakeNoMoreThanHalfTheMappings(String entry) {
        inChild(entry, List.of(), side -> {
            long before = mappings();
            ProtectionZone zone = side.adapter().createProtectionZone();
            List<LocalMemoryRegion> regions = new ArrayList<>();
            for (int i = 0; i < 140_000; i++) {
                regions.add(zone.allocate(1));
            }
            for (int i = 0; i < regions.size(); i += 2) {
                regions.get(i).close();
            }
            collect();
            assertTrue(mappings() < MappingQuota.systemLimit() / 2 + 2000, mappings() + " mappings");
            assertEquals(zone.allocate(1, REMOTE_WRITE).getByte(0), 0);
            zone.close();
            collect();
            Waiting.until("all is unmapped", () -> mappings() < before + 200);
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void limitOnAddressSpaceLeavesTheJvmRoom(String entry) {
        inChild(entry, List.of(), side -> {
            setLimit("--as=" + (Long.parseLong(Proc.status("VmSize").replaceAll("\\D", "")) * 1024 + 600 * MIB));
            for (int round = 0; round < 3; round++) {
                try (ProtectionZone zone = side.adapter().createProtectionZone()) {
                    assertEquals(zone.allocate(200 * MIB).length(), 200 * MIB);
                    assertRefused(
                            INSUFFICIENT_RESOURCES,
                            () -> {
                                while (true) {
                                    zone.allocate(MIB / 4);
                                }
                            },
                            "ulimit -v");
                    assertEquals(
                            Background.call(() ->
                                            ByteBuffer.allocateDirect(8 * MIB).capacity())
                                    .result(),
                            8 * MIB);
                }
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void limitOnFileSizeRefusesOnlyLargerSharedMemory(String entry) {
        inChild(entry, List.of(), side -> {
            setLimit("--fsize=" + 100 * MIB);
            int descriptors = Proc.descriptors().size();
            assertRefused(INSUFFICIENT_RESOURCES, () -> side.zone().allocate(200 * MIB, REMOTE_WRITE), "ulimit -f");
            assertTrue(Proc.descriptors().size() <= descriptors);
            assertEquals(side.zone().allocate(200 * MIB, LOCAL_WRITE).length(), 200 * MIB);
            assertEquals(side.zone().allocate(MIB, REMOTE_WRITE).length(), MIB);
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void cacheGivesWayToDirectBuffersOfAnySize(String entry) {
        inChild(entry, List.of("-XX:MaxDirectMemorySize=64m"), side -> {
            assertEquals(CacheOptions.builder().build().maxBufferBytes(), 32 * MIB);
            RegistrationCache cache = side.zone().createRegistrationCache();
            for (int size : new int[] {MIB, 15 * MIB, 40 * MIB}) {
                for (int i = 0; i < 200 * MIB / size; i++) {
                    useBuffer(cache, size, i % 2 == 0 || size == MIB);
                }
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void cacheAndClosedRegionsGiveWayToAutomaticArenas(String entry) {
        List<String> flags = new ArrayList<>(TestArena.JVM_FLAGS);
        flags.add("-XX:MaxDirectMemorySize=64m");
        inChild(entry, flags, side -> {
            RegistrationCache cache = side.zone().createRegistrationCache();
            List<LocalMemoryRegion> evicted = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                evicted.add(cache.acquire(new TestArena(TestArena.Kind.AUTOMATIC).allocate(40 * MIB), 0, 100));
                cache.release(evicted.get(i));
            }
            assertEquals(evicted.stream().filter(LocalMemoryRegion::isClosed).count(), 3);
        });
    }

    /** Java 17 has no virtual threads, and gets an ordinary one. */
    @Test(dataProvider = "firstOfSharedMemory")
    public void cacheGivesWayToAVirtualThread(String entry) {
        inChild(entry, List.of("-XX:MaxDirectMemorySize=64m"), side -> {
            RegistrationCache cache = side.zone().createRegistrationCache();
            ExecutorService threads = Runtime.version().feature() < 21
                    ? Executors.newSingleThreadExecutor()
                    : (ExecutorService) Executors.class
                            .getMethod("newVirtualThreadPerTaskExecutor")
                            .invoke(null);
            for (int i = 0; i < 4; i++) {
                threads.submit(() -> useBuffer(cache, 40 * MIB, true)).get();
            }
            threads.shutdown();
            assertEquals(cache.counters().get(Counter.CACHE_EVICTIONS), 3);
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    @SuppressWarnings("ReachabilityFenceUsage") // The buffers need not outlive a failure.
    public void poolThatFillsDirectMemoryStaysCached(String entry) {
        inChild(entry, List.of("-XX:MaxDirectMemorySize=64m"), side -> {
            RegistrationCache cache = side.zone().createRegistrationCache();
            ByteBuffer pool = ByteBuffer.allocateDirect(60 * MIB);
            for (int round = 0; round < 3; round++) {
                for (int offset = 0; offset < 100; offset++) {
                    cache.release(cache.acquire(pool, offset, 1));
                }
                System.gc();
            }
            assertEquals(cache.counters().get(Counter.CACHE_HITS), 200);
            Reference.reachabilityFence(pool);
        });
    }

    @Test(dataProvider = "sharedMemory")
    @SuppressWarnings("ReachabilityFenceUsage") // The buffers need not outlive a failure.
    public void adapterWorksWhenTheApplicationHasAllDirectMemory(String entry) {
        inChild(entry, List.of("-XX:MaxDirectMemorySize=1m"), side -> {
            BufferPoolMXBean pool = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                    .filter(bean -> bean.getName().equals("direct"))
                    .findFirst()
                    .orElseThrow();
            List<ByteBuffer> all = new ArrayList<>();
            // Each refusal collects the garbage, which may free some more.
            assertThrows(OutOfMemoryError.class, () -> {
                while (true) {
                    all.add(ByteBuffer.allocateDirect((int) Math.max(1, MIB - pool.getTotalCapacity())));
                }
            });
            // A new thread has none of the JDK's cached buffers.
            Background.call(() -> {
                        TestEndpoint client = side.sibling();
                        TestEndpoint server = side.sibling();
                        client.connect(server);
                        assertMoves(client, Peer.of(server));
                        side.zone().map(Path.of("/bin/sh")).close();
                        try {
                            Registry.load().open(entry).close();
                        } catch (DatException e) {
                            // Only some JDKs need direct memory to read a file.
                            assertEquals(e.type(), INSUFFICIENT_RESOURCES);
                            assertTrue(e.getMessage().contains("direct buffer memory"), e.getMessage());
                        }
                        try (Messenger a = Messenger.open(side.adapter(), "a");
                                Messenger b = Messenger.open(side.adapter(), "b")) {
                            a.setPeer("b", b.contact());
                            return a.ping("b", Waiting.TIMEOUT).get();
                        }
                    })
                    .result();
            Reference.reachabilityFence(all);
            all.clear();
            Registry.load().open(entry).close();
        });
    }

    private static void useBuffer(RegistrationCache cache, int size, boolean sliced) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(size);
        cache.release(cache.acquire(sliced ? buffer.slice(0, 100) : buffer, 0, 100));
    }

    private static void collect() {
        System.gc();
        DeferredCleanup.runDue();
    }

    private static long mappings() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/self/maps"))) {
            return lines.count();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private static void setLimit(String limit) throws IOException, InterruptedException {
        String self = "--pid=" + ProcessHandle.current().pid();
        assertEquals(new ProcessBuilder("prlimit", self, limit).start().waitFor(), 0);
        // The library trusts what it knows of the limits for a few hundredths of a second.
        Thread.sleep(200);
    }

    private static void inChild(String entry, List<String> jvmFlags, Peer.Action action) {
        PeerProcess child = PeerProcess.start(entry, Map.of("MALLOC_ARENA_MAX", "1"), List.of(), jvmFlags);
        try {
            child.run(action);
        } finally {
            child.kill();
        }
    }
}
