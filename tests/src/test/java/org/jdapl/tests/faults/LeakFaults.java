package org.jdapl.tests.faults;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Long runs and many objects, each in a JVM of its own. */
public final class LeakFaults extends FaultCase {
    // The JIT compiler and the C library's arenas go on growing a little.
    private static final int MAPPINGS_SLACK = 24;
    private static final int NATIVE_SLACK_KIB = 12 << 10;
    private static final int HEAP_SLACK_KIB = 1 << 10;

    private static final List<String> SMALL_HEAP = List.of("-Xms32m", "-Xmx32m");

    /** With these flags the young generation holds all that a run allocates. */
    private static final List<String> IDLE_COLLECTOR =
            List.of("-Xms2g", "-Xmx2g", "-Xmn1900m", "-XX:SurvivorRatio=1000", "-XX:MetaspaceSize=256m");

    @DataProvider
    public static Object[][] heaps() {
        return Stream.of(entries())
                .flatMap(entry -> Stream.of(true, false)
                        .filter(collects -> collects || TestScale.CHOSEN != TestScale.EMULATED)
                        .map(collects -> new Object[] {entry, collects}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "heaps")
    public void connectionsLeaveNothing(String entry, boolean collects) {
        int cycles = TestScale.of(30, 600, 10_000);
        assertFlat(entry, cycles + " connections", collects, testEndpoint -> {
            try (TestEndpoint other = newTestEndpoint(entry, "remote")) {
                for (int i = 0; i < cycles / 10; i++) {
                    assertWorks(testEndpoint, other);
                }
            }
        });
    }

    @Test(dataProvider = "devices")
    public void transfersLeaveNothing(String entry) {
        int transfers = TestScale.of(3000, 3_000_000, 100_000_000);
        assertFlat(entry, transfers + " transfers", true, testEndpoint -> {
            try (TestEndpoint client = new TestEndpoint(testEndpoint.adapter());
                    TestEndpoint server = newTestEndpoint(entry, "remote")) {
                client.useDepth(64);
                server.useDepth(64);
                client.connect(server);
                stream(client, server, transfers / 10);
            }
        });
    }

    /** Returns none under emulation, which has time for too few objects to stand out from the noise. */
    @DataProvider
    public static Object[] devicesUnlessEmulated() {
        return TestScale.CHOSEN == TestScale.EMULATED ? new Object[0] : devices();
    }

    @Test(dataProvider = "devicesUnlessEmulated")
    public void manyObjectsCostNoMoreEachThanFew(String entry) {
        int endpoints = 1000;
        PeerProcess child = PeerProcess.start(
                entry,
                Map.of(),
                List.of(),
                // Otherwise a collection would leave dead objects where they are, and count them as used.
                List.of(
                        "-Xms512m",
                        "-Xmx512m",
                        "-XX:+AlwaysPreTouch",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:MarkSweepDeadRatio=0",
                        "-XX:-UseTLAB"));
        try {
            long[] few = new long[2];
            long[] many = new long[2];
            Arrays.fill(few, Long.MAX_VALUE);
            Arrays.fill(many, Long.MAX_VALUE);
            for (int round = 0; round < TestScale.of(1, 1, 5); round++) {
                for (long[] best : List.of(few, many)) {
                    int count = best == few ? endpoints / 4 : endpoints;
                    long[] cost = child.ask(remote -> costOf(remote, entry, count));
                    Arrays.setAll(best, i -> Math.min(best[i], cost[i]));
                }
            }
            figure(
                    entry,
                    endpoints + " endpoints and " + 10 * endpoints + " regions",
                    many[0] / 1_000_000 + " ms and " + many[1] + " KiB of heap; a quarter as many, "
                            + few[0] / 1_000_000 + " ms and " + few[1] + " KiB");
            assertTrue(many[1] < 5 * few[1], "four times as many hold far more than four times the heap");
            // Only the soak has an idle machine.
            if (TestScale.CHOSEN == TestScale.SOAK) {
                assertTrue(many[0] < 6 * few[0], "four times as many take far more than four times as long");
            }
        } finally {
            child.kill();
        }
    }

    /** Returns the nanoseconds to create, use and close the objects, and the KiB of heap that they hold. */
    private static long[] costOf(TestEndpoint testEndpoint, String entry, int endpoints)
            throws IOException, InterruptedException {
        Footprint before = Footprint.afterCollection();
        long start = System.nanoTime();
        Footprint full;
        try (TestEndpoint client = new TestEndpoint(testEndpoint.adapter());
                TestEndpoint server = newTestEndpoint(entry, "remote")) {
            for (int i = 0; i < endpoints / 2; i++) {
                client.useDepth(16);
                server.useDepth(16);
                client.connect(server);
                for (int region = 0; region < 10; region++) {
                    client.useMemory(client.zone().allocate(4096, Privilege.LOCAL_WRITE));
                    server.useMemory(server.zone()
                            .allocate(
                                    4096,
                                    Privilege.LOCAL_WRITE,
                                    region == 9 ? Privilege.REMOTE_WRITE : Privilege.LOCAL_WRITE));
                }
                client.endpoint()
                        .postRdmaWrite(client.memory(), 0, 8, server.memory().remote(), 0, i);
                client.expectSuccess(Operation.RDMA_WRITE, i, 8);
            }
            start -= System.nanoTime();
            full = Footprint.now(true);
            start += System.nanoTime();
        }
        return new long[] {System.nanoTime() - start, full.minus(before).heapKib()};
    }

    private static void stream(TestEndpoint client, TestEndpoint server, int transfers) {
        RemoteRegion target = server.memory().remote();
        LocalMemoryRegion source = client.memory();
        int[] received = {0};
        EventHandler check = event -> {
            if (event.status() != CompletionStatus.SUCCESS) {
                throw new AssertionError(event.toString());
            }
            received[0] += event.operation() == Operation.RECEIVE ? 2 : 0;
        };
        for (boolean writes = true; received[0] < transfers; ) {
            server.endpoint().tryPostReceive(server.memory(), 0, 64, 0, DEFAULT);
            boolean taken = writes
                    ? client.endpoint().tryPostRdmaWrite(source, 0, 64, target, 64, 0, SUPPRESS)
                    : client.endpoint().tryPostSend(source, 0, 64, 0, DEFAULT);
            writes ^= taken;
            client.events().poll(check, 16);
            server.events().poll(check, 16);
        }
    }

    /** Runs a tenth of the work to warm up, and then the whole. */
    private static void assertFlat(String entry, String work, boolean collects, Peer.Action tenth) {
        List<String> flags = Stream.concat(
                        (collects ? SMALL_HEAP : IDLE_COLLECTOR).stream(),
                        Stream.of("-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1", "-Ddapl.ucm.wait.time=1000"))
                .toList();
        PeerProcess child = PeerProcess.start(entry, Map.of(), List.of(), flags);
        try {
            child.run(tenth);
            Footprint before = child.ask(remote -> Footprint.now(collects));
            long collections = child.ask(remote -> collections());
            for (int i = 0; i < 10; i++) {
                child.run(tenth);
            }
            long meanwhile = child.ask(remote -> collections()) - collections;
            Footprint[] growth = new Footprint[1];
            // What the peer's side frees, it frees a moment later.
            Waiting.until(() -> "this is flat: " + growth[0], () -> {
                growth[0] = child.ask(remote -> Footprint.now(collects)).minus(before);
                return growth[0].descriptors() <= 0
                        && growth[0].threads() <= 0
                        && growth[0].mappings() <= MAPPINGS_SLACK
                        && growth[0].nativeKib() <= NATIVE_SLACK_KIB
                        && (!collects || growth[0].heapKib() <= HEAP_SLACK_KIB);
            });
            figure(entry, "growth over " + work + " with " + meanwhile + " collections", growth[0]);
        } finally {
            child.kill();
        }
    }

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(collector -> collector.getCollectionCount())
                .sum();
    }
}
