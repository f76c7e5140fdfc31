package org.jdapl.internal.common.concurrent;

import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.testng.annotations.Test;

/** The loop of a library thread. */
public final class AgentRunnerTest {
    @Test(timeOut = 60_000)
    public void runnerSurvivesAFailureAndStopsThoughWakeUpsAreLost() {
        AtomicBoolean failed = new AtomicBoolean();
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        // The work ends only at the third wake-up.
        Semaphore wakeUps = new Semaphore(0);
        AgentRunner runner = new AgentRunner(
                "test",
                () -> {
                    if (!failed.getAndSet(true)) {
                        throw new IllegalStateException("this failure is expected");
                    }
                    thread.complete(Thread.currentThread());
                    wakeUps.acquireUninterruptibly(3);
                },
                wakeUps::release);
        runner.start();
        assertTrue(thread.join().isDaemon());

        Thread.currentThread().interrupt();
        runner.stop();
        assertTrue(Thread.interrupted());
        assertFalse(thread.join().isAlive());
    }
}
