package org.jdapl.channel;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jdapl.internal.channel.wait.Deadline;

/**
 * Sets the pauses between a client's attempts to reconnect after it has lost its server. The client keeps trying until
 * the channel is closed. The pause doubles after each failed attempt, up to a maximum. Each pause is also shortened by
 * a random amount of up to a half, so that many clients do not reconnect at the same moment. Immutable.
 *
 * @see GapException
 */
public final class ReconnectPolicy {
    /** The policy whose pauses grow from 10 ms to one second. */
    public static final ReconnectPolicy DEFAULT = backOff(Duration.ofMillis(10), Duration.ofSeconds(1));

    private final long firstNanos;
    private final long longestNanos;

    private ReconnectPolicy(long firstNanos, long longestNanos) {
        this.firstNanos = firstNanos;
        this.longestNanos = longestNanos;
    }

    /**
     * Returns a policy whose pauses grow from {@code first} to {@code longest}.
     *
     * @throws IllegalArgumentException if {@code first} is not positive, or {@code longest} is shorter than
     *     {@code first}
     */
    public static ReconnectPolicy backOff(Duration first, Duration longest) {
        if (first.isNegative() || first.isZero() || longest.compareTo(first) < 0) {
            throw new IllegalArgumentException("the first pause is " + first + " and the longest is " + longest
                    + ", but the first must be more than zero, and the longest must not be shorter than the first");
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
