package org.jdapl.internal.common.os;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.testng.annotations.Test;

/** Waiting for a condition. */
public final class BackoffTest {
    @Test
    public void waitEndsWhenTheConditionHolds() {
        AtomicInteger checks = new AtomicInteger();
        assertTrue(Backoff.until(() -> checks.incrementAndGet() == 5, Long.MAX_VALUE));
        assertEquals(checks.get(), 5);
    }

    @Test
    public void interruptNeitherEndsTheWaitNorMakesItSpinNorIsLost() {
        long timeout = TimeUnit.MILLISECONDS.toNanos(50);
        AtomicInteger checks = new AtomicInteger();
        long start = System.nanoTime();
        Thread.currentThread().interrupt();
        boolean held = Backoff.until(() -> checks.incrementAndGet() < 0, timeout);
        assertTrue(Thread.interrupted());
        assertFalse(held);
        assertTrue(System.nanoTime() - start >= timeout);
        assertTrue(checks.get() < 1000, checks + " checks");
    }
}
