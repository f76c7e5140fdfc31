package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INSUFFICIENT_RESOURCES;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.tests.conformance.Accessor;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Regions and their accessors. */
@Test(groups = Groups.SMOKE)
public final class MemoryTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public MemoryTest(String entry) {
        super(entry);
    }

    @Test(dataProvider = "memoryKinds")
    public void regionDescribesItself(MemoryKind kind) {
        requireAsTarget(kind);
        LocalMemoryRegion region = kind.create(local.zone(), 5000, LOCAL_WRITE, REMOTE_READ);
        assertSame(region.zone(), local.zone());
        assertEquals(region.length(), 5000);
        assertEquals(region.remote().length(), 5000);
        assertEquals(region.privileges(), Set.of(LOCAL_WRITE, REMOTE_READ));
        assertFalse(region.isReadOnly());
    }

    @Test
    public void allocatedMemoryIsZeroedAlignedAndWritableWithNoPrivilege() {
        for (Privilege[] privileges : new Privilege[][] {{}, {}, {REMOTE_READ}, {REMOTE_WRITE}, {REMOTE_WRITE}}) {
            try (LocalMemoryRegion region = local.zone().allocate(10_001, privileges)) {
                assertEquals(region.view(0, 10_001), ByteBuffer.allocate(10_001));
                assertEquals(region.view(0, 1).alignmentOffset(0, 4096), 0);
                assertFalse(region.isReadOnly());
                Contents.blank(region);
            }
        }
    }

    @Test(dataProvider = "memoryKinds")
    public void accessorsAndViewsShowTheSameBytes(MemoryKind kind) {
        LocalMemoryRegion region = local.useMemory(kind, 100);
        ByteBuffer view = region.view(8, 92);
        assertEquals(view.order(), ByteOrder.BIG_ENDIAN);
        assertEquals(view.remaining(), 92);
        view.order(ByteOrder.nativeOrder());
        region.putByte(8, (byte) -1);
        region.putInt(9, 0x0102_0304);
        region.putLong(13, 0x0506_0708_090a_0b0cL);
        region.putByteRelease(21, (byte) -2);
        region.putIntRelease(24, -3);
        region.putLongRelease(32, Long.MIN_VALUE + 4);
        assertEquals(view.get(0), (byte) -1);
        assertEquals(view.getInt(1), 0x0102_0304);
        assertEquals(view.getLong(5), 0x0506_0708_090a_0b0cL);
        assertEquals(view.get(13), (byte) -2);
        assertEquals(view.getInt(16), -3);
        assertEquals(view.getLong(24), Long.MIN_VALUE + 4);
        view.put(0, Contents.bytes(92, 1));
        assertEquals(region.getByte(99), view.get(91));
        assertEquals(region.getInt(95), view.getInt(87));
        assertEquals(region.getLong(91), view.getLong(83));
        assertEquals(region.getByteAcquire(99), view.get(91));
        assertEquals(region.getIntAcquire(96), view.getInt(88));
        assertEquals(region.getLongAcquire(88), view.getLong(80));
    }

    @Test(dataProvider = "memoryKinds")
    public void bulkCopiesMoveExactlyTheirRange(MemoryKind kind) {
        LocalMemoryRegion region = local.useMemory(kind, 300);
        region.put(10, Contents.bytes(100, 1), 20, 50);
        Contents.assertHoldsOnly(region, 10, 50, 21);
        byte[] target = new byte[52];
        region.get(10, target, 1, 50);
        assertEquals(
                target, ByteBuffer.allocate(52).put(1, Contents.bytes(50, 21)).array());
        remote.memory().put(7, region, 10, 50);
        Contents.assertHoldsOnly(remote.memory(), 7, 50, 21);
        region.fill(11, 49, Contents.BLANK);
        Contents.assertHoldsOnly(region, 10, 1, 21);
    }

    @Test(dataProvider = "memoryKinds")
    public void copyWithinARegionMayOverlap(MemoryKind kind) {
        long size = largeSize() / 4;
        LocalMemoryRegion region = local.useMemory(kind, size + 3);
        Contents.write(region, 0, size, 1);
        region.put(3, region, 0, size);
        Contents.assertHolds(region, 3, size, 1);
        region.put(1, region, 3, size);
        Contents.assertHolds(region, 1, size, 1);
    }

    @Test(dataProvider = "memoryKinds")
    public void accessOutsideTheRegionIsRefused(MemoryKind kind) {
        LocalMemoryRegion region = local.useMemory(kind, 96);
        for (long offset : new long[] {-8, 96, Long.MAX_VALUE - 7, Long.MIN_VALUE}) {
            for (Accessor accessor : Accessor.values()) {
                assertRefused(INVALID_PARAMETER, () -> accessor.use(region, offset), offset, 96);
            }
        }
        assertRefused(INVALID_PARAMETER, () -> region.putInt(93, 0), 93);
        assertRefused(INVALID_PARAMETER, () -> region.putLong(89, 0), 89);
        assertRefused(INVALID_PARAMETER, () -> region.fill(1, 96, (byte) 0), 96);
        assertRefused(INVALID_PARAMETER, () -> region.fill(0, -1, (byte) 0), -1);
        assertRefused(INVALID_PARAMETER, () -> region.view(0, -1), -1);
        assertRefused(
                INVALID_PARAMETER,
                () -> region.put(0, remote.memory(), TestEndpoint.MEMORY - 1, 2),
                TestEndpoint.MEMORY);
        assertRefused(INVALID_PARAMETER, () -> region.put(0, new byte[10], 5, 6), 10);
        assertRefused(INVALID_PARAMETER, () -> region.get(0, new byte[10], -1, 6), -1);
        Contents.assertBlank(region);
    }

    @Test
    public void misalignedOrderedAccessIsRefused() {
        LocalMemoryRegion region = local.memory();
        assertRefused(INVALID_PARAMETER, () -> region.getIntAcquire(2), 4);
        assertRefused(INVALID_PARAMETER, () -> region.putIntRelease(2, 0), 4);
        assertRefused(INVALID_PARAMETER, () -> region.getLongAcquire(4), 8);
        assertRefused(INVALID_PARAMETER, () -> region.putLongRelease(4, 0), 8);
        Contents.assertBlank(region);
    }

    @Test
    public void registerCoversABufferFromPositionToLimit() {
        requireAsTarget(MemoryKind.REGISTERED);
        ByteBuffer buffer = ByteBuffer.allocateDirect(100).position(13).limit(63);
        LocalMemoryRegion region = local.zone().register(buffer, REMOTE_WRITE);
        assertEquals(List.of(buffer.position(), buffer.limit()), List.of(13, 63));
        assertEquals(region.length(), 50);
        buffer.clear();
        local.connect(remote);
        Contents.write(remote.memory(), 0, 50, 1);
        remote.endpoint().postRdmaWrite(remote.memory(), 0, 50, region.remote(), 0, 1);
        remote.expectSuccess(RDMA_WRITE, 1, 50);
        assertConnectionWorks();
        assertEquals(buffer, ByteBuffer.allocate(100).put(13, Contents.bytes(50, 1)));
    }

    @Test
    public void changesToAPartOfAFileReachIt() throws IOException {
        Path file = local.newScratch().file("data", 10_000);
        local.connect(remote);
        try (LocalMemoryRegion region = local.zone().map(file, 4099, 100, LOCAL_WRITE)) {
            assertEquals(region.length(), 100);
            local.endpoint().postReceive(region, 0, 100, 1);
            Contents.write(remote.memory(), 0, 100, 1);
            remote.send(100, 2);
            local.expectSuccess(RECEIVE, 1, 100);
        }
        assertEquals(
                Files.readAllBytes(file),
                ByteBuffer.allocate(10_000).put(4099, Contents.bytes(100, 1)).array());
    }

    @Test
    public void fileWithNoWritePrivilegeIsReadOnly() throws IOException {
        Path file = Files.write(local.newScratch().directory().resolve("data"), Contents.bytes(5000, 1));
        assertTrue(file.toFile().setReadOnly());
        assertReadOnlyButUsable(local.zone().map(file, readableIfPossible()));
    }

    @Test
    public void readOnlyBufferStaysReadOnly() {
        ByteBuffer buffer =
                ByteBuffer.allocateDirect(5000).put(0, Contents.bytes(5000, 1)).asReadOnlyBuffer();
        assertRefused(PRIVILEGES_VIOLATION, () -> local.zone().register(buffer, LOCAL_WRITE), "read-only");
        assertRefused(PRIVILEGES_VIOLATION, () -> local.zone().register(buffer, REMOTE_WRITE), "read-only");
        assertReadOnlyButUsable(local.zone().register(buffer, readableIfPossible()));
    }

    @Test
    public void unusableMemoryIsRefused() {
        ProtectionZone zone = local.zone();
        Scratch scratch = local.newScratch();
        Path file = scratch.file("data", 100);
        assertRefused(INVALID_PARAMETER, () -> zone.register(ByteBuffer.allocate(8)), "direct");
        assertRefused(INVALID_PARAMETER, () -> zone.allocate(0), 0);
        assertRefused(INVALID_PARAMETER, () -> zone.allocate(-5), -5);
        assertRefused(
                attributes().maxRegionLength() < 1L << 46 ? INVALID_PARAMETER : INSUFFICIENT_RESOURCES,
                () -> zone.allocate(1L << 46),
                1L << 46);
        assertRefused(INVALID_PARAMETER, () -> zone.map(scratch.directory().resolve("absent"), LOCAL_WRITE), "absent");
        assertRefused(INVALID_PARAMETER, () -> zone.map(scratch.file("empty", 0), 0, 1), "which has 0");
        assertRefused(INVALID_PARAMETER, () -> zone.map(scratch.directory()), scratch.directory());
        assertRefused(INVALID_PARAMETER, () -> zone.map(file, 50, 51, LOCAL_WRITE), 51, 100);
        assertRefused(INVALID_PARAMETER, () -> zone.map(file, -1, 10), -1);
        assertEquals(file.toFile().length(), 100);
        assertFalse(Files.exists(scratch.directory().resolve("absent")));
    }

    private Privilege[] readableIfPossible() {
        return attributes().supports(Capability.REMOTE_ACCESS_TO_ANY_MEMORY)
                ? new Privilege[] {REMOTE_READ}
                : new Privilege[0];
    }

    private void assertReadOnlyButUsable(LocalMemoryRegion region) {
        assertTrue(region.isReadOnly());
        assertTrue(region.view(0, 8).isReadOnly());
        for (Accessor accessor : Accessor.values()) {
            if (accessor.writes()) {
                assertRefused(PRIVILEGES_VIOLATION, () -> accessor.use(region, 0), "read-only");
            } else {
                accessor.use(region, 0);
            }
        }
        local.connect(remote);
        remote.receive(1000, 1);
        local.endpoint().postSend(region, 0, 1000, 2);
        remote.expectSuccess(RECEIVE, 1, 1000);
        require(Transfer.READ);
        requireAsTarget(MemoryKind.MAPPED);
        remote.endpoint().postRdmaRead(remote.memory(), 1000, 4000, region.remote(), 1000, 3);
        remote.expectSuccess(RDMA_READ, 3, 4000);
        Contents.assertHoldsOnly(remote.memory(), 0, 5000, 1);
    }
}
