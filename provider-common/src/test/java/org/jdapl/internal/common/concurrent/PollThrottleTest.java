package org.jdapl.internal.common.concurrent;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import org.testng.annotations.Test;

/** A reader backs off only in a stream, and only while that brings batches. */
public final class PollThrottleTest {
    @Test
    public void loneMessagesNeverCauseABackOff() {
        PollThrottle throttle = new PollThrottle();
        for (int i = 0; i < 10_000; i++) {
            throttle.drained(i % 2);
            assertFalse(throttle.isStreaming());
        }
    }

    @Test
    public void aBackOffThatBringsLittleIsTheLastForLong() {
        PollThrottle throttle = new PollThrottle();
        throttle.drained(256);
        throttle.drained(8);
        assertTrue(throttle.isStreaming());
        throttle.drained(7);
        assertFalse(throttle.isBackingOff());
        throttle.drained(255);
        assertFalse(throttle.isStreaming());
    }

    @Test
    public void backOffsGrowOnlyWhileThatBringsLongerBatches() {
        assertEquals(lengthAfterTrials(50, 200), PollThrottle.LONG_NANOS);
        assertEquals(lengthAfterTrials(32, 32), PollThrottle.SHORT_NANOS);
    }

    private static long lengthAfterTrials(int shortBatch, int longBatch) {
        PollThrottle throttle = new PollThrottle();
        throttle.drained(256);
        for (int i = 0; i < PollThrottle.EPOCH + 2 * PollThrottle.TRIALS; i++) {
            throttle.drained(throttle.backOffNanos() == PollThrottle.SHORT_NANOS ? shortBatch : longBatch);
        }
        return throttle.backOffNanos();
    }

    @Test
    public void aBackOffEndsWithoutAnyPoll() throws InterruptedException {
        PollThrottle throttle = new PollThrottle();
        throttle.drained(256);
        Thread.sleep(1);
        assertTrue(throttle.isStreaming());
        assertFalse(throttle.isBackingOff());
    }

    @Test
    public void burstsThatAreFarApartAreNoStream() throws InterruptedException {
        PollThrottle throttle = new PollThrottle();
        for (int i = 0; i < 10; i++) {
            throttle.drained(100);
            assertFalse(throttle.isStreaming());
            Thread.sleep(1);
        }
    }
}
