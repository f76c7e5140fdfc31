package org.jdapl.internal.common.core.base;

import static org.testng.Assert.assertNotSame;
import static org.testng.Assert.assertTrue;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.os.Backoff;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public final class BlockingCallsTest {
    private static final long TIMEOUT_NANOS = TimeUnit.MINUTES.toNanos(1);

    private BlockingCalls calls;

    @BeforeMethod
    public void create() {
        calls = new BlockingCalls(new Object());
    }

    @AfterMethod
    public void shutDown() {
        calls.shutDown();
        calls.join();
    }

    @Test
    public void anIdleWorkerTakesTheNextTask() throws Exception {
        Set<Thread> workers = new HashSet<>();
        for (int i = 0; i < 20; i++) {
            Thread worker = workerOfATask();
            workers.add(worker);
            assertTrue(Backoff.until(
                    () -> worker.getState() == Thread.State.TIMED_WAITING || !worker.isAlive(), TIMEOUT_NANOS));
        }
        // After a long pause of this process, one worker may be ending while its successor runs.
        assertTrue(workers.stream().filter(Thread::isAlive).count() <= 2, workers.toString());
    }

    @Test
    public void aBusyWorkerDoesNotHoldUpTheNextTask() throws Exception {
        CompletableFuture<Thread> busy = new CompletableFuture<>();
        CompletableFuture<Void> finish = new CompletableFuture<>();
        calls.executeOnWorker(() -> {
            busy.complete(Thread.currentThread());
            finish.join();
        });
        try {
            assertNotSame(workerOfATask(), busy.get(TIMEOUT_NANOS, TimeUnit.NANOSECONDS));
        } finally {
            finish.complete(null);
        }
    }

    private Thread workerOfATask() throws Exception {
        return CompletableFuture.supplyAsync(Thread::currentThread, calls::executeOnWorker)
                .get(TIMEOUT_NANOS, TimeUnit.NANOSECONDS);
    }
}
