package org.jdapl.tests.faults;

import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.MODEL_NOT_SUPPORTED;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.tests.faults.TestArena.asByteBuffer;
import static org.jdapl.tests.faults.TestArena.callSegment;
import static org.jdapl.tests.faults.TestArena.segmentType;
import static org.jdapl.tests.faults.TestArena.slice;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.tests.faults.TestArena.Kind;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** Segments as regions and regions as segments, while their arenas and regions close. */
public final class MemorySegmentFaults extends FaultCase {
    private static final boolean HAS_SEGMENTS = Runtime.version().feature() >= 22;

    /** The C library unmaps a block of this size when it is freed, so that a late access is fatal. */
    private static final int LARGE = 40 << 20;

    private static final long GIB = 1L << 30;

    @Test(dataProvider = "devices")
    public void otherObjectsAndOlderJavasAreRefused(String entry) {
        try (TestEndpoint side = newTestEndpoint(entry, "local")) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(8);
            if (HAS_SEGMENTS) {
                assertRefused(INVALID_PARAMETER, () -> side.zone().registerSegment(buffer), "MemorySegment", "Buffer");
                assertRefused(
                        INVALID_PARAMETER, () -> side.memory().asSegment(String.class), "MemorySegment", "String");
                Object heap = callSegment("ofArray", null, List.of(byte[].class), (Object) new byte[8]);
                assertRefused(INVALID_PARAMETER, () -> side.zone().registerSegment(heap), "heap");
            } else {
                assertRefused(MODEL_NOT_SUPPORTED, () -> side.zone().registerSegment(buffer), "Java 22");
                assertRefused(MODEL_NOT_SUPPORTED, () -> side.memory().asSegment(Object.class), "Java 22");
            }
        }
    }

    @Test(dataProvider = "devices")
    public void segmentOfEveryArenaSendsAndReceives(String entry) {
        requireSegments();
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                TestEndpoint remote = newTestEndpoint(entry, "remote")) {
            local.connect(remote);
            for (Kind kind : Kind.values()) {
                Object target = new TestArena(kind).allocateSegment(100);
                LocalMemoryRegion to = remote.zone().registerSegment(target, LOCAL_WRITE);
                LocalMemoryRegion from =
                        local.zone().registerSegment(slice(new TestArena(kind).allocateSegment(200), 3, 100));
                from.view(0, 100).put(Contents.bytes(100, 5));
                remote.endpoint().postReceive(to, 0, 100, 1);
                local.endpoint().postSend(from, 0, 100, 2);
                local.expectSuccess(SEND, 2, 100);
                remote.expectSuccess(RECEIVE, 1, 100);
                assertEquals(asByteBuffer(target), ByteBuffer.wrap(Contents.bytes(100, 5)));
                assertEquals(to.asSegment(segmentType()), target);
                assertEquals(local.zone().registerSegment(slice(target, 100, 0)).length(), 0);
            }
        }
    }

    /** Only the pages around the boundaries are touched, and a card would pin them all. */
    @Test(dataProvider = "firstOfSharedMemory")
    public void segmentOfFiveGibibytesWorksAcrossItsBoundaries(String entry) throws IOException {
        requireSegments();
        int span = 3 << 20;
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                TestEndpoint remote = newTestEndpoint(entry, "remote");
                TestArena arena = new TestArena(Kind.SHARED);
                FileChannel file = FileChannel.open(
                        local.newScratch().file("large", 5 * GIB), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            local.connect(remote);
            Object segment = arena.map(file, 5 * GIB);
            LocalMemoryRegion target = remote.zone().registerSegment(segment, LOCAL_WRITE, REMOTE_WRITE);
            LocalMemoryRegion source = local.zone().allocate(3 * GIB);
            Object sourceSegment = source.asSegment(segmentType());
            assertEquals(target.length(), 5 * GIB);
            assertEquals(callSegment("byteSize", sourceSegment, List.of()), 3 * GIB);
            long from = 2 * GIB - span / 2;
            for (long to : new long[] {2 * GIB - 100, 4 * GIB - span / 2, 5 * GIB - span}) {
                Contents.write(source, from, span, to);
                local.endpoint().postRdmaWrite(source, from, span, target.remote(), to, 1);
                local.expectSuccess(RDMA_WRITE, 1, span);
                assertEquals(asByteBuffer(slice(segment, to, span)), asByteBuffer(slice(sourceSegment, from, span)));

                ByteBuffer copy = ByteBuffer.allocate(span);
                target.get(to, copy);
                assertEquals(copy.flip(), target.view(to, span));
                target.put(to - 1, copy);
                Contents.assertHolds(target, to - 1, span, to);
            }
            assertRefused(INVALID_PARAMETER, () -> target.view(0, Integer.MAX_VALUE), Integer.MAX_VALUE);
        }
    }

    @Test(dataProvider = "devices")
    public void closingAnArenaWaitsForAccessesAndClosesTheRegion(String entry) {
        requireSegments();
        try (TestEndpoint side = newTestEndpoint(entry, "local")) {
            for (Kind kind : List.of(Kind.CONFINED, Kind.SHARED)) {
                TestArena arena = new TestArena(kind);
                side.zone().registerSegment(arena.allocateSegment(8));
                Object segment = arena.allocateSegment(LARGE);
                LocalMemoryRegion region = side.zone().registerSegment(segment, LOCAL_WRITE);
                ByteBuffer view = region.view(0, 8);
                AtomicInteger fills = new AtomicInteger();
                Background<Void> filler = Background.run(() -> assertRefused(INVALID_HANDLE, () -> {
                    while (true) {
                        region.fill(0, LARGE, (byte) fills.incrementAndGet());
                    }
                }));
                until("a fill has finished", () -> fills.get() > 1);
                arena.close();
                filler.result();
                assertTrue(region.isClosed());
                assertThrows(IllegalStateException.class, view::get);
                assertRefused(INVALID_PARAMETER, () -> side.zone().registerSegment(segment), "arena is closed");
            }
        }
    }

    @Test(dataProvider = "devices")
    public void confinedAndReadOnlySegmentsKeepTheirRules(String entry) {
        requireSegments();
        try (TestEndpoint side = newTestEndpoint(entry, "local");
                TestArena arena = new TestArena(Kind.CONFINED)) {
            ProtectionZone zone = side.zone();
            Object segment = callSegment("asReadOnly", arena.allocateSegment(8), List.of());
            Background.run(() -> assertRefused(INVALID_PARAMETER, () -> zone.registerSegment(segment), "thread"))
                    .result();
            assertRefused(PRIVILEGES_VIOLATION, () -> zone.registerSegment(segment, LOCAL_WRITE), "read-only segment");
            LocalMemoryRegion region = zone.registerSegment(segment);
            assertRefused(PRIVILEGES_VIOLATION, () -> region.putByte(0, (byte) 1), "read-only");
            assertTrue(region.view(0, 8).isReadOnly());
            Object file = zone.map(side.newScratch().file("file", 8)).asSegment(segmentType());
            assertTrue(asByteBuffer(file).isReadOnly());
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void regionAndSegmentEachKeepTheMemorySafeToTouch(String entry) {
        requireSegments();
        try (TestEndpoint side = newTestEndpoint(entry, "local")) {
            LocalMemoryRegion automatic =
                    side.zone().registerSegment(new TestArena(Kind.AUTOMATIC).allocateSegment(LARGE));
            List<Object> segments = Stream.of(MemoryKind.values())
                    .map(kind -> segmentOfClosedRegion(side.zone(), kind))
                    .toList();
            for (int round = 0; round < 3; round++) {
                System.gc();
                LockSupport.parkNanos(QUIET.toNanos());
                automatic.fill(0, LARGE, (byte) 3);
                for (Object segment : segments) {
                    assertEquals(asByteBuffer(segment).put(LARGE - 1, (byte) 4).get(LARGE - 1), 4);
                }
            }
        }
    }

    private static Object segmentOfClosedRegion(ProtectionZone zone, MemoryKind kind) {
        try (LocalMemoryRegion region = kind.create(zone, LARGE, LOCAL_WRITE)) {
            Object segment = region.asSegment(segmentType());
            region.putByte(LARGE - 1, (byte) 9);
            assertEquals(asByteBuffer(segment).get(LARGE - 1), 9);
            return segment;
        }
    }

    private static void requireSegments() {
        if (!HAS_SEGMENTS) {
            throw new SkipException("needs Java 22 or later");
        }
    }
}
