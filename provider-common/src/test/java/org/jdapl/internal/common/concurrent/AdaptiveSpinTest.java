package org.jdapl.internal.common.concurrent;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.concurrent.TimeUnit;
import org.testng.annotations.Test;

/** Spins stop while they find nothing, and come back once one finds work. */
public final class AdaptiveSpinTest {
    private static final long LIMIT = TimeUnit.HOURS.toNanos(1);

    @Test
    public void aPauseBetweenBurstsCostsNoLaterSpin() {
        AdaptiveSpin spin = new AdaptiveSpin(LIMIT);
        for (int burst = 0; burst < 100; burst++) {
            assertEquals(failingWaits(spin, 1), 1);
            assertEquals(spin.begin(), LIMIT);
            spin.succeeded(System.nanoTime(), LIMIT);
        }
    }

    @Test
    public void spinsThatAlwaysFailBecomeRareButNeverEnd() {
        AdaptiveSpin spin = new AdaptiveSpin(LIMIT);
        failingWaits(spin, 1000);
        assertEquals(failingWaits(spin, 1280), 10);
    }

    @Test
    public void oneSuccessBringsTheSpinsBack() {
        AdaptiveSpin spin = afterManyFailures();
        spin.succeeded(System.nanoTime(), LIMIT);
        assertEquals(failingWaits(spin, 3), 3);
    }

    @Test
    public void workThatIsFoundAfterTheLimitIsNoSuccess() {
        AdaptiveSpin spin = afterManyFailures();
        spin.succeeded(System.nanoTime() - 2 * LIMIT, LIMIT);
        assertEquals(failingWaits(spin, 3), 1);
    }

    /** Returns a spin whose next wait spins. */
    private static AdaptiveSpin afterManyFailures() {
        AdaptiveSpin spin = new AdaptiveSpin(LIMIT);
        failingWaits(spin, 1000);
        for (int waits = 0; spin.begin() == 0; waits++) {
            assertTrue(waits < 128);
        }
        return spin;
    }

    /** Returns how many of the waits have spun. */
    private static int failingWaits(AdaptiveSpin spin, int count) {
        int spins = 0;
        for (int i = 0; i < count; i++) {
            long allowed = spin.begin();
            spins += allowed > 0 ? 1 : 0;
            spin.failed(allowed);
        }
        return spins;
    }
}
