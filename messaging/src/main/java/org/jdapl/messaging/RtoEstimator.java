package org.jdapl.messaging;

import java.util.concurrent.TimeUnit;

/** How long to wait for a peer's answer: TCP's estimate from the round trips so far, doubled at each silence. */
final class RtoEstimator {
    private static final long LEAST_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long FIRST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final int MOST_DOUBLINGS = 16;

    private final long mostNanos;
    private long mean = -1;
    private long deviation;
    private int doublings;

    RtoEstimator(long mostNanos) {
        this.mostNanos = mostNanos;
    }

    void measured(long nanos) {
        long sample = Math.min(nanos, mostNanos);
        deviation = mean < 0 ? sample / 2 : deviation + (Math.abs(sample - mean) - deviation) / 4;
        mean = mean < 0 ? sample : mean + (sample - mean) / 8;
    }

    long patience() {
        return Math.min(mostNanos, (mean < 0 ? FIRST_NANOS : Math.max(LEAST_NANOS, mean + 4 * deviation)) << doublings);
    }

    void backOff() {
        doublings = Math.min(doublings + 1, MOST_DOUBLINGS);
    }

    void reset() {
        doublings = 0;
    }
}
