package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.jdapl.dat.Counter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.conformance.OneProcessCase;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Empty files, ranges and buffers give regions that work in operations of no bytes. */
public final class EmptyRegionTest extends OneProcessCase {
    @Factory(dataProvider = "devices")
    public EmptyRegionTest(String entry) {
        super(entry);
    }

    @Test
    public void emptyRegionsWorkInEveryOperationOfNoBytes() {
        local.connect(remote);
        ProtectionZone zone = local.zone();
        Path empty = local.newScratch().file("empty", 0);
        RemoteRegion target = RemoteRegion.unpack(remote.zone()
                .map(empty, LOCAL_WRITE, REMOTE_READ, REMOTE_WRITE)
                .remote()
                .pack());
        assertEquals(target.length(), 0);
        for (LocalMemoryRegion region : List.of(
                zone.map(empty, LOCAL_WRITE),
                zone.map(local.newScratch().file("data", 5000), 5000, 0, LOCAL_WRITE),
                zone.register(ByteBuffer.allocateDirect(8).position(8), LOCAL_WRITE),
                zone.createRegistrationCache().acquire(ByteBuffer.allocateDirect(0), 0, 0))) {
            assertEquals(region.length(), 0);
            assertEquals(region.view(0, 0).capacity(), 0);
            assertEquals(region.remote(0, 0).length(), 0);
            region.put(0, new byte[0]);
            region.get(0, new byte[0]);
            region.put(0, region, 0, 0);
            assertRefused(INVALID_PARAMETER, () -> region.getByte(0), "outside");
            assertRefused(INVALID_PARAMETER, () -> local.endpoint().postSend(region, 0, 1, 0), "outside");
            remote.receive(10, 1);
            local.endpoint().postSend(region, 0, 0, 2);
            local.expectSuccess(SEND, 2, 0);
            remote.expectSuccess(RECEIVE, 1, 0);
            local.endpoint().postReceive(region, 0, 0, 3);
            remote.send(0, 4);
            remote.expectSuccess(SEND, 4, 0);
            local.expectSuccess(RECEIVE, 3, 0);
            local.endpoint().postRdmaWrite(region, 0, 0, target, 0, 5);
            local.expectSuccess(RDMA_WRITE, 5, 0);
            local.endpoint().postRdmaRead(region, 0, 0, target, 0, 6);
            local.expectSuccess(RDMA_READ, 6, 0);
            region.close();
            assertTrue(region.isClosed());
        }
        assertTrue(zone.map(empty).isReadOnly());
        assertFalse(zone.map(empty, LOCAL_WRITE).isReadOnly());
    }

    @Test
    public void emptyRangeOfACachedBufferDisturbsNoEntry() {
        RegistrationCache cache = local.zone().createRegistrationCache();
        ByteBuffer buffer = ByteBuffer.allocateDirect(100);
        LocalMemoryRegion entry = cache.acquire(buffer, 10, 20);
        assertSame(cache.acquire(buffer, 15, 0), entry);
        LocalMemoryRegion outside = cache.acquire(buffer, 100, 0);
        assertEquals(outside.remote(100, 0).length(), 0);
        cache.release(outside);
        assertRefused(INVALID_PARAMETER, () -> cache.acquire(buffer, 101, 0), 101, 100);
        assertSame(cache.acquire(buffer, 10, 20), entry);
        assertEquals(cache.counters().get(Counter.PINNED_BYTES), 20);
    }

    @Test
    public void fileThatHasNoSizeDoesNotPassForAnEmptyOne() throws IOException, InterruptedException {
        Path pipe = local.newScratch().directory().resolve("pipe");
        assertEquals(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor(), 0);
        assertRefused(INVALID_PARAMETER, () -> local.zone().map(pipe), "not a regular file");
        assertRefused(INVALID_PARAMETER, () -> local.zone().map(Path.of("/dev/zero")), "not a regular file");
        for (String name : List.of("/proc/self/status", "/proc/sys/vm/max_map_count")) {
            assertRefused(INVALID_PARAMETER, () -> local.zone().map(Path.of(name)), "size");
        }
    }
}
