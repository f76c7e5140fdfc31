package org.jdapl.channel;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jdapl.internal.channel.wait.Deadline;

/**
 * How a client connects again after it has lost its server. It tries until the channel is closed. The pause before an attempt
 * doubles each time, and a random part of up to a half is taken off, so that many clients do not come at once. Immutable.
 *
 * @see GapException
 */
public final class ReconnectPolicy {
    /** Pauses from 10 ms up to a second. */
    public static final ReconnectPolicy DEFAULT = backOff(Duration.ofMillis(10), Duration.ofSeconds(1));

    private final long firstNanos;
    private final long longestNanos;

    private ReconnectPolicy(long firstNanos, long longestNanos) {
        this.firstNanos = firstNanos;
        this.longestNanos = longestNanos;
    }

    /** Returns a policy with a first pause, which is more than zero, and a longest pause that is no shorter. */
    public static ReconnectPolicy backOff(Duration first, Duration longest) {
        if (first.isNegative() || first.isZero() || longest.compareTo(first) < 0) {
            throw new IllegalArgumentException("the pauses are " + first + " and " + longest
                    + ", but the first must be more than zero, and the longest at least as long");
        }
        return new ReconnectPolicy(Deadline.nanosOf(first), Deadline.nanosOf(longest));
    }

    @Override
    public String toString() {
        return "back-off from " + Duration.ofNanos(firstNanos) + " to " + Duration.ofNanos(longestNanos);
    }

    long longestNanos() {
        return longestNanos;
    }

    /** Returns the pause that follows a number of failed attempts. */
    long pauseNanos(int failures) {
        long full = (long) Math.min((double) longestNanos, Math.scalb((double) firstNanos, failures));
        return full - ThreadLocalRandom.current().nextLong(full / 2 + 1);
    }
}
