package org.jdapl.internal.common.concurrent;

import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.Threads;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** With assertions on, a broken lock rule is an error and not a stall. */
public final class LockChecksTest {
    @DataProvider
    public static Object[][] sleeps() {
        return new Object[][] {
            {"park", (ThrowingRunnable) () -> Backoff.park(1)},
            {"a condition that already holds", (ThrowingRunnable) () -> Backoff.until(() -> true, 1)},
            {"a futex", (ThrowingRunnable) () -> new Futex().await(0, 0, 1)},
            {"a join", (ThrowingRunnable) () -> Threads.join(new Thread(() -> {}))},
        };
    }

    @Test(dataProvider = "sleeps")
    public void sleepIsRefusedUnderEachLockAndAllowedAfterIt(String kind, ThrowingRunnable sleep) throws Throwable {
        QueueLock queueLock = new QueueLock();
        queueLock.run(() -> assertRefused(sleep, "must not sleep"));

        assertTrue(queueLock.tryLock(), kind);
        try {
            assertRefused(sleep, "must not sleep");
        } finally {
            queueLock.unlock();
        }

        SpinLock spinLock = new SpinLock();
        spinLock.lock();
        try {
            assertRefused(sleep, "must not sleep");
        } finally {
            spinLock.unlock();
        }
        Object control = new Object();
        HeldLocks.addControlLock(control);
        synchronized (control) {
            assertRefused(sleep, "holds a control lock");
            HeldLocks.removeControlLock(control);
            sleep.run();
        }
        sleep.run();
    }

    @Test
    public void onlyTheHolderOwnsAQueueLockWithOrWithoutTheBias() {
        Membarrier.prepare();
        Membarrier.awaitPrepared();
        QueueLock lock = new QueueLock(2, 1);
        for (int i = 0; i < 4; i++) {
            assertFalse(lock.isHeldByCurrentThread());
            assertRefused(lock::unlock, "does not hold");
            lock.run(() -> {
                assertTrue(lock.isHeldByCurrentThread());
                assertFalse(CompletableFuture.supplyAsync(lock::isHeldByCurrentThread, task -> new Thread(task).start())
                        .join());
                assertRefused(lock::lock, "not reentrant");
            });
        }
    }

    @Test
    public void onlyTheHolderOwnsASpinLock() {
        SpinLock lock = new SpinLock();
        assertRefused(lock::unlock, "does not hold");
        lock.lock();
        try {
            assertTrue(lock.isHeldByCurrentThread());
            assertRefused(lock::lock, "not reentrant");
        } finally {
            lock.unlock();
        }
        assertFalse(lock.isHeldByCurrentThread());
    }

    private static void assertRefused(ThrowingRunnable call, String reason) {
        String message = expectThrows(AssertionError.class, call).getMessage();
        assertTrue(message.contains(reason), message);
    }
}
