package org.jdapl.internal.proxy.client.queue;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;

import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The wait for the proxy, which runs with no lock and can therefore race with the closing of its queue. */
public final class ReceivePostBarrierTest {
    private final QueueLock lock = new QueueLock();
    private final AtomicInteger unmaps = new AtomicInteger();
    private final AtomicInteger checks = new AtomicInteger();
    private Mapping memory;
    private SlotRing slots;
    private ReceivePostBarrier barrier;

    /** Runs in each round of a wait, when the barrier asks whether the proxy is lost. */
    private Runnable duringWait;

    private boolean lost;

    @BeforeMethod
    public void createBarrier() {
        unmaps.set(0);
        checks.set(0);
        duringWait = () -> {};
        lost = false;
        memory = Mapping.anonymous(SlotRing.bytes(4, 1));
        slots = new SlotRing(memory.address(), 4, 1);
        barrier = new ReceivePostBarrier(new FakeProxy(), slots, unmaps::incrementAndGet);
        lock.run(() -> barrier.expect(2));
    }

    @AfterMethod
    public void unmap() {
        memory.unmap();
    }

    @Test
    public void waitsUntilTheProxyHasTakenEveryPost() {
        duringWait = () -> slots.setTaken(slots.taken() + 1);
        barrier.await();
        assertEquals(slots.taken(), 2);
    }

    @Test
    public void doesNotWaitForLaterPostsOfOtherThreads() {
        duringWait = () -> {
            lock.run(() -> barrier.expect(3));
            slots.setTaken(2);
        };
        barrier.await();
        assertEquals(checks.get(), 1);
    }

    @Test
    public void waitUnderAQueueLockIsAnError() {
        assertThrows(AssertionError.class, () -> lock.run(barrier::await));
    }

    @Test
    public void lossOfTheProxyEndsTheWait() {
        lost = true;
        barrier.await();
        assertEquals(checks.get(), 1);
    }

    @Test
    public void closeEndsTheWaitAndTheWaiterUnmaps() {
        duringWait = () -> {
            barrier.close();
            assertEquals(unmaps.get(), 0);
        };
        barrier.await();
        assertEquals(checks.get(), 1);
        assertEquals(unmaps.get(), 1);
    }

    @Test
    public void waitAfterCloseDoesNotTouchTheMemory() {
        barrier.close();
        assertEquals(unmaps.get(), 1);
        // This is how a poster finds the barrier if it read the expected count just before the close.
        lock.run(() -> barrier.expect(2));
        barrier.await();
        assertEquals(checks.get(), 0);
        assertEquals(unmaps.get(), 1);
    }

    @Test
    public void timeoutStopsLaterWaitsOnlyUntilTheQpIsRestarted() {
        barrier.await();
        checks.set(0);
        barrier.await();
        assertEquals(checks.get(), 0);

        barrier.reset();
        lock.run(() -> barrier.expect(1));
        duringWait = () -> slots.setTaken(1);
        barrier.await();
        assertEquals(slots.taken(), 1);
    }

    private final class FakeProxy implements ProxyRpc {
        @Override
        public Envelope exchange(Record request, FileDescriptor file) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void callQuietly(Record request) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isLost() {
            checks.incrementAndGet();
            duringWait.run();
            return lost;
        }
    }
}
