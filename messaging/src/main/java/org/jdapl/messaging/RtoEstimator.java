package org.jdapl.messaging;

import java.util.concurrent.TimeUnit;

/** Estimates the retransmission timeout (RTO) from round-trip samples as TCP does, with exponential back-off. */
final class RtoEstimator {
    private static final long MIN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long INITIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final int MAX_DOUBLINGS = 16;

    private final long maxNanos;
    private long smoothedRtt = -1;
    private long rttVariation;
    private int doublings;

    RtoEstimator(long maxNanos) {
        this.maxNanos = maxNanos;
    }

    void addSample(long nanos) {
        long sample = Math.min(nanos, maxNanos);
        rttVariation =
                smoothedRtt < 0 ? sample / 2 : rttVariation + (Math.abs(sample - smoothedRtt) - rttVariation) / 4;
        smoothedRtt = smoothedRtt < 0 ? sample : smoothedRtt + (sample - smoothedRtt) / 8;
    }

    long timeoutNanos() {
        return Math.min(
                maxNanos,
                (smoothedRtt < 0 ? INITIAL_NANOS : Math.max(MIN_NANOS, smoothedRtt + 4 * rttVariation)) << doublings);
    }

    void backOff() {
        doublings = Math.min(doublings + 1, MAX_DOUBLINGS);
    }

    void reset() {
        doublings = 0;
    }
}
