package org.jdapl.internal.scif.queue;

import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import org.testng.annotations.Test;

/** A reader rests only in a stream, and only while that pays. */
public final class PollThrottleTest {
    @Test
    public void loneMessagesNeverCauseARest() {
        PollThrottle pacer = new PollThrottle();
        for (int i = 0; i < 10_000; i++) {
            pacer.caughtUp(i % 2);
            assertFalse(pacer.isStreaming());
        }
    }

    @Test
    public void aRestThatBringsLittleIsTheLastForLong() {
        PollThrottle pacer = new PollThrottle();
        pacer.caughtUp(256);
        pacer.caughtUp(8);
        assertTrue(pacer.isStreaming());
        pacer.caughtUp(7);
        assertFalse(pacer.isResting());
        pacer.caughtUp(255);
        assertFalse(pacer.isStreaming());
    }

    @Test
    public void aRestEndsWithoutAnyPoll() throws InterruptedException {
        PollThrottle pacer = new PollThrottle();
        pacer.caughtUp(256);
        Thread.sleep(1);
        assertTrue(pacer.isStreaming());
        assertFalse(pacer.isResting());
    }

    @Test
    public void burstsThatAreFarApartAreNoStream() throws InterruptedException {
        PollThrottle pacer = new PollThrottle();
        for (int i = 0; i < 10; i++) {
            pacer.caughtUp(100);
            assertFalse(pacer.isStreaming());
            Thread.sleep(1);
        }
    }
}
