package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.Counter.PINNED_BYTES;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.ABORT;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.DatAssertions.assertAllRefusedAsClosed;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdapl.dat.BufferLease;
import org.jdapl.dat.BufferPool;
import org.jdapl.dat.Counters;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Allocations;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** A pool leases each registered buffer to one holder at a time. */
public final class BufferPoolTest extends OneProcessCase {
    @Factory(dataProvider = "devices")
    public BufferPoolTest(String entry) {
        super(entry);
    }

    @Test(groups = Groups.SMOKE)
    public void leasedBuffersAreSeparateAndCarryTransfers() {
        local.connect(remote);
        List<BufferLease> sources = leaseAll(local.zone().createBufferPool(3, 100));
        List<BufferLease> targets = leaseAll(remote.zone().createBufferPool(3, 100, LOCAL_WRITE, REMOTE_WRITE));
        assertEquals(sources.stream().map(BufferLease::offset).toList(), List.of(0L, 128L, 256L));
        for (int i = 0; i < 3; i++) {
            sources.get(i).buffer().put(Contents.bytes(100, i));
        }
        for (int i = 0; i < 2; i++) {
            remote.endpoint()
                    .postReceive(targets.get(i).region(), targets.get(i).offset(), 100, 1);
            local.endpoint().postSend(sources.get(i).region(), sources.get(i).offset(), 100, 2);
            local.expectSuccess(SEND, 2, 100);
            remote.expectSuccess(RECEIVE, 1, 100);
        }
        RemoteRegion last = targets.get(2).region().remote(targets.get(2).offset(), 100);
        local.endpoint().postRdmaWrite(sources.get(2).region(), sources.get(2).offset(), 100, last, 0, 3);
        local.expectSuccess(RDMA_WRITE, 3, 100);
        assertConnectionWorks();
        for (int i = 0; i < 3; i++) {
            assertEquals(targets.get(i).buffer(), ByteBuffer.wrap(Contents.bytes(100, i)));
        }
    }

    @Test
    public void secondCloseLeavesTheNextHolderAlone() {
        BufferPool pool = local.zone().createBufferPool(1, 16);
        BufferLease first = leaseAll(pool).get(0);
        first.buffer().order(ByteOrder.LITTLE_ENDIAN).putInt(1).limit(5);
        first.close();
        BufferLease second = leaseAll(pool).get(0);
        first.close();
        assertEquals(pool.available(), 0);
        assertFalse(pool.tryAcquire(first));
        assertAllRefusedAsClosed(first::region, first::offset, first::buffer);
        assertEquals(second.buffer().remaining(), 16);
        assertEquals(second.buffer().getInt(), 1 << 24);
    }

    @Test
    public void reusedLeaseAllocatesNothing() throws InterruptedException {
        BufferPool pool = local.zone().createBufferPool(2, 16);
        BufferLease lease = pool.createLease();
        Allocations.assertAllocatesNothing(() -> {
            assertTrue(pool.tryAcquire(lease));
            lease.region().putByte(lease.offset(), (byte) 7);
            assertTrue(lease.buffer().get() == 7);
            lease.close();
        });
        assertEquals(pool.available(), 2);
    }

    @Test
    public void waitEndsWithAReleaseTheTimeoutOrAnInterrupt() throws InterruptedException {
        BufferPool pool = local.zone().createBufferPool(1, 16);
        BufferLease held = pool.acquire(Duration.ZERO).orElseThrow();
        assertEquals(pool.acquire(Duration.ZERO), Optional.empty());
        long start = System.nanoTime();
        assertEquals(pool.acquire(QUIET), Optional.empty());
        assertTrue(System.nanoTime() - start >= QUIET.toNanos());

        Background<InterruptedException> interrupted =
                Background.asleepIn(() -> expectThrows(InterruptedException.class, () -> await(pool)));
        interrupted.interrupt();
        interrupted.result();

        Background<BufferLease> waiter = Background.asleepIn(() -> await(pool));
        held.close();
        waiter.result().close();
        assertEquals(pool.available(), 1);
    }

    @Test
    public void closingThePoolItsRegionOrItsZoneEndsEveryWaitAndFreesTheMemory() {
        for (int way = 0; way < 3; way++) {
            Counters before = local.adapter().counters();
            ProtectionZone zone = local.own(local.adapter().createProtectionZone());
            BufferPool pool = zone.createBufferPool(1, 16);
            BufferLease lease = leaseAll(pool).get(0);
            LocalMemoryRegion region = lease.region();
            List<Background<BufferLease>> waiters = Stream.generate(() -> Background.asleepIn(() -> await(pool)))
                    .limit(3)
                    .toList();
            List.<DatObject>of(pool, region, zone).get(way).close();
            waiters.forEach(waiter -> assertRefused(ABORT, waiter::result, "closed during the wait"));
            assertTrue(pool.isClosed() && region.isClosed());
            assertEquals(local.adapter().counters().since(before).get(PINNED_BYTES), 0);
            assertAllRefusedAsClosed(lease::region, lease::offset, lease::buffer);
            lease.close();
            assertAllRefusedAsClosed(
                    () -> pool.tryAcquire(lease), () -> await(pool), pool::createLease, pool::available);
        }
    }

    @Test
    public void threadsNeverHoldTheSameBuffer() {
        BufferPool pool = local.zone().createBufferPool(2, 8);
        List<Background<Void>> threads = IntStream.range(0, 4)
                .mapToObj(id -> Background.<Void>call(() -> {
                    BufferLease reused = pool.createLease();
                    for (int round = 0; round < 2000; round++) {
                        try (BufferLease lease = pool.tryAcquire(reused) ? reused : await(pool)) {
                            lease.buffer().putInt(id);
                            LockSupport.parkNanos(round % 16 == 0 ? 1 : 0);
                            assertEquals(lease.buffer().flip().getInt(), id);
                        }
                    }
                    return null;
                }))
                .toList();
        threads.forEach(Background::result);
        assertEquals(leaseAll(pool).stream().map(BufferLease::offset).sorted().toList(), List.of(0L, 64L));
        assertEquals(pool.available(), 0);
    }

    @Test
    public void mistakesAreRefusedAndCostNoBuffer() {
        ProtectionZone zone = local.zone();
        assertRefused(INVALID_PARAMETER, () -> zone.createBufferPool(0, 8), "bufferCount is 0");
        assertRefused(INVALID_PARAMETER, () -> zone.createBufferPool(Integer.MAX_VALUE, 8), "bufferCount", 1 << 20);
        assertRefused(INVALID_PARAMETER, () -> zone.createBufferPool(8, -1), "bufferSize is -1");
        BufferPool pool = zone.createBufferPool(2, 8);
        BufferLease lease = pool.createLease();
        assertRefused(INVALID_HANDLE, lease::buffer, "holds no buffer");
        assertRefused(INVALID_HANDLE, () -> zone.createBufferPool(1, 8).tryAcquire(lease), "does not belong");
        assertRefused(INVALID_PARAMETER, () -> pool.acquire(Duration.ofSeconds(-1)), "negative");
        assertTrue(pool.tryAcquire(lease));
        assertRefused(INVALID_STATE, () -> pool.tryAcquire(lease), "still holds");
        assertEquals(List.of(pool.bufferCount(), pool.bufferSize(), pool.available()), List.of(2, 8, 1));
        assertEquals(pool.zone(), zone);
    }

    private static BufferLease await(BufferPool pool) throws InterruptedException {
        return pool.acquire(TIMEOUT.multipliedBy(2)).orElseThrow();
    }

    private static List<BufferLease> leaseAll(BufferPool pool) {
        List<BufferLease> leases =
                Stream.generate(pool::createLease).limit(pool.bufferCount()).toList();
        leases.forEach(lease -> assertTrue(pool.tryAcquire(lease)));
        return leases;
    }
}
