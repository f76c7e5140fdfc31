package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertAllRefusedAsClosed;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Allocations;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Copies between a region and each kind of buffer. */
public final class BufferCopyTest extends OneProcessCase {
    @Factory(dataProvider = "devices")
    public BufferCopyTest(String entry) {
        super(entry);
    }

    @Test(dataProvider = "memoryKinds", groups = Groups.SMOKE)
    public void putCopiesOnlyItsRangeAndOnlyTheShortFormMovesThePosition(MemoryKind kind) {
        LocalMemoryRegion region = local.useMemory(kind, 1000);
        for (ByteBuffer source : sources()) {
            Contents.blank(region);
            region.put(900, source.position(10).limit(110));
            Contents.assertHoldsOnly(region, 900, 100, 10);
            assertEquals(source.position(), 110);

            Contents.blank(region);
            region.put(3, source.position(7), 50, 60);
            Contents.assertHoldsOnly(region, 3, 60, 50);
            assertEquals(source.position(), 7);
        }
    }

    @Test(dataProvider = "memoryKinds")
    public void getCopiesOnlyItsRangeAndOnlyTheShortFormMovesThePosition(MemoryKind kind) {
        LocalMemoryRegion region = local.useMemory(kind, 1000);
        Contents.write(region, 0, 1000, 0);
        ByteBuffer expected =
                ByteBuffer.allocate(200).put(10, Contents.bytes(100, 900)).put(140, Contents.bytes(60, 3));
        for (ByteBuffer target : blankBuffers()) {
            region.get(900, target.position(10).limit(110));
            region.get(3, target.limit(200), 140, 60);
            assertEquals(target.position(), 110);
            assertEquals(target.clear(), expected);
        }
    }

    @Test
    public void bufferMayOverlapTheRegion() {
        int size = (int) (3 * MIB + 5);
        LocalMemoryRegion region = local.zone().allocate(size + 200);
        for (int target : new int[] {0, 99, 101, 200}) {
            Contents.write(region, 100, size, 1);
            region.put(target, region.view(100, size));
            Contents.assertHolds(region, target, size, 1);

            Contents.write(region, 100, size, 2);
            region.get(100, region.view(target, size));
            Contents.assertHolds(region, target, size, 2);
        }
    }

    @Test
    public void copiesAllocateNothing() throws InterruptedException {
        LocalMemoryRegion region = local.memory();
        ByteBuffer[] sources = sources().toArray(ByteBuffer[]::new);
        ByteBuffer[] targets = blankBuffers().toArray(ByteBuffer[]::new);
        Allocations.assertAllocatesNothing(() -> {
            for (ByteBuffer source : sources) {
                region.put(0, source.clear());
            }
            for (ByteBuffer target : targets) {
                region.get(0, target.clear());
            }
        });
    }

    @Test
    public void mistakesAreRefusedAndChangeNothing() {
        LocalMemoryRegion region = local.useMemory(MemoryKind.ALLOCATED, 100);
        Contents.blank(region);
        ByteBuffer buffer = ByteBuffer.allocateDirect(64).limit(50);
        for (int[] range : new int[][] {{-1, 8}, {51, 0}, {8, -1}, {43, 8}, {8, Integer.MAX_VALUE}}) {
            assertRefused(INVALID_PARAMETER, () -> region.put(0, buffer, range[0], range[1]), range[0], "limit is 50");
            assertRefused(INVALID_PARAMETER, () -> region.get(0, buffer, range[0], range[1]), range[0], "limit is 50");
        }
        for (long offset : new long[] {-1, 51, Long.MAX_VALUE}) {
            assertRefused(INVALID_PARAMETER, () -> region.put(offset, buffer), offset, 100);
            assertRefused(INVALID_PARAMETER, () -> region.get(offset, buffer), offset, 100);
        }
        assertRefused(INVALID_PARAMETER, () -> region.get(0, buffer.asReadOnlyBuffer()), "read-only buffer");
        LocalMemoryRegion readOnly = local.zone().map(local.newScratch().file("file", 64));
        assertRefused(PRIVILEGES_VIOLATION, () -> readOnly.put(0, buffer), "read-only");
        Contents.assertBlank(region);
        region.close();
        assertAllRefusedAsClosed(() -> region.put(0, buffer), () -> region.get(0, buffer));
        assertEquals(buffer, ByteBuffer.allocate(50));
    }

    private static List<ByteBuffer> blankBuffers() {
        return List.of(
                ByteBuffer.allocate(200),
                ByteBuffer.allocate(300).slice(33, 200),
                ByteBuffer.allocateDirect(200),
                ByteBuffer.allocateDirect(300).slice(33, 200));
    }

    private static List<ByteBuffer> sources() {
        return blankBuffers().stream()
                .map(buffer -> buffer.put(0, Contents.bytes(200, 0)))
                .flatMap(buffer -> Stream.of(buffer, buffer.asReadOnlyBuffer()))
                .toList();
    }
}
