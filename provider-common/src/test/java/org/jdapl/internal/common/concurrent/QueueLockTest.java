package org.jdapl.internal.common.concurrent;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.stream.Stream;
import org.testng.SkipException;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The lock excludes, however its bias comes and goes. */
public final class QueueLockTest {
    private long count;
    private long biasedEntries;

    @BeforeMethod
    public void prepare() {
        Membarrier.prepare();
        Membarrier.awaitPrepared();
    }

    /** Without it the other cases test only the spin lock. */
    @Test
    public void kernelGrantsTheBarrierThatTheBiasNeeds() {
        if (!Membarrier.isAvailable()) {
            assertNotEquals(System.getenv("CI"), "true", "membarrier is refused");
            throw new SkipException("membarrier is refused");
        }
        QueueLock lock = new QueueLock(2, 1);
        enter(lock, 2);
        assertTrue(lock.isBiasedToCurrentThread());
    }

    @Test
    public void loneThreadGetsTheBiasAndStillCannotEnterTwice() {
        QueueLock lock = new QueueLock(3, 1);
        for (int i = 0; i < 6; i++) {
            assertEquals(lock.isBiasedToCurrentThread(), i >= 3 && Membarrier.isAvailable());
            assertTrue(lock.tryLock());
            assertFalse(lock.tryLock());
            lock.unlock();
        }
    }

    @Test
    public void revocationRaisesTheBiasThreshold() throws InterruptedException {
        QueueLock lock = new QueueLock(2, 10);
        enter(lock, 2);
        Thread other = new Thread(() -> enter(lock, 1));
        other.start();
        other.join();
        enter(lock, 19);
        assertFalse(lock.isBiasedToCurrentThread());
        enter(lock, 1);
        assertEquals(lock.isBiasedToCurrentThread(), Membarrier.isAvailable());
    }

    @Test
    public void noIncrementIsLost() throws InterruptedException {
        QueueLock lock = new QueueLock(2, 1);
        count = 0;
        biasedEntries = 0;
        List<Thread> threads = Stream.generate(() -> new Thread(() -> enter(lock, 200_000)))
                .limit(4)
                .toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        assertEquals(count, 800_000);
        assertEquals(biasedEntries > 0, Membarrier.isAvailable(), "whether a thread was ever given the bias");
    }

    private void enter(QueueLock lock, int times) {
        for (int i = 0; i < times; i++) {
            if (i % 3 != 2 || !lock.tryLock()) {
                lock.lock();
            }
            long before = count;
            Thread.onSpinWait();
            count = before + 1;
            biasedEntries += lock.isBiasedToCurrentThread() ? 1 : 0;
            lock.unlock();
        }
    }
}
