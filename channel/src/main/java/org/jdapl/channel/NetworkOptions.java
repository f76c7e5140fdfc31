package org.jdapl.channel;

import java.time.Duration;
import java.util.Optional;
import org.jdapl.internal.channel.endpoint.ConnectionLimits;
import org.jdapl.internal.channel.wait.Deadline;
import org.jspecify.annotations.Nullable;

/** The options of a {@link Network}, which apply to all its channels. Immutable. */
public final class NetworkOptions {
    /** The largest value of {@link #maxMessageSize}: 1 GiB. */
    public static final int LARGEST_MESSAGE_SIZE = 1 << 30;

    private static final int DEFAULT_RING_SIZE = 1 << 20;

    private final @Nullable Integer ringSize;
    private final int maxMessageSize;
    private final int backlog;
    private final Duration linger;
    private final @Nullable Duration spinLimit;

    private NetworkOptions(Builder builder) {
        ringSize = builder.ringSize;
        maxMessageSize = builder.maxMessageSize;
        backlog = builder.backlog;
        linger = builder.linger;
        spinLimit = builder.spinLimit;
    }

    /** Returns a builder that starts with the default options. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Returns the size of a ring in bytes. A <em>ring</em> is the circular buffer that holds the unread data of one
     * direction of a channel. A channel uses the smaller ring size of its two sides. On an RDMA card, each side of a
     * channel pins (locks in RAM) twice this much memory.
     */
    public int ringSize() {
        return ringSize == null ? DEFAULT_RING_SIZE : ringSize;
    }

    /** Returns the length of the longest message in bytes. A channel uses the lower limit of its two sides. */
    public int maxMessageSize() {
        return maxMessageSize;
    }

    /** Returns how many connections may wait at a listener to be accepted. The listener rejects further connections. */
    public int backlog() {
        return backlog;
    }

    /**
     * Returns how long a close may wait in each of its two steps: first for pending asynchronous calls to finish, and
     * then for the sent data to reach the peer.
     */
    public Duration linger() {
        return linger;
    }

    /**
     * Returns the longest time that a waiting call spins before its thread sleeps. Spinning lowers latency, but uses
     * CPU time. If the result is empty, the setting {@code JDAPL_SPIN_MICROS} applies.
     */
    public Optional<Duration> spinLimit() {
        return Optional.ofNullable(spinLimit);
    }

    @Override
    public String toString() {
        return "ringSize " + ringSize() + ", maxMessageSize " + maxMessageSize + ", backlog " + backlog + ", linger "
                + linger + spinLimit().map(limit -> ", spinLimit " + limit).orElse("");
    }

    ConnectionLimits limits() {
        return new ConnectionLimits(ringSize(), ringSize == null, maxMessageSize, Deadline.nanosOf(linger));
    }

    /**
     * Builds {@link NetworkOptions}. Each method throws {@link IllegalArgumentException} for a value outside its range.
     */
    public static final class Builder {
        private @Nullable Integer ringSize;
        private int maxMessageSize = 16 << 20;
        private int backlog = 4096;
        private Duration linger = Duration.ofSeconds(10);
        private @Nullable Duration spinLimit;

        private Builder() {}

        /**
         * Sets {@link NetworkOptions#ringSize}: a power of two from 4 KiB to 256 MiB. If you do not set a size, rings
         * have 1 MiB, and a ring in shared memory may grow to 32 MiB while that speeds up a long transfer.
         */
        public Builder ringSize(int bytes) {
            requireRange("ringSize", bytes, ConnectionLimits.MIN_RING_SIZE, ConnectionLimits.MAX_RING_SIZE);
            if (Integer.bitCount(bytes) != 1) {
                throw new IllegalArgumentException("ringSize is " + bytes + ", but must be a power of two, such as "
                        + Integer.highestOneBit(bytes));
            }
            ringSize = bytes;
            return this;
        }

        /** Sets {@link NetworkOptions#maxMessageSize}: at most 1 GiB, and 16 MiB by default. */
        public Builder maxMessageSize(int bytes) {
            maxMessageSize = requireRange("maxMessageSize", bytes, 0, LARGEST_MESSAGE_SIZE);
            return this;
        }

        /** Sets {@link NetworkOptions#backlog}: at least 1, and 4,096 by default. */
        public Builder backlog(int connections) {
            backlog = requireRange("backlog", connections, 1, Integer.MAX_VALUE);
            return this;
        }

        /** Sets {@link NetworkOptions#linger}: 10 seconds by default. */
        public Builder linger(Duration time) {
            linger = requireNotNegative("linger", time);
            return this;
        }

        /** Sets {@link NetworkOptions#spinLimit}. With zero, waits never spin. */
        public Builder spinLimit(Duration time) {
            spinLimit = requireNotNegative("spinLimit", time);
            return this;
        }

        /** Returns the options collected so far. */
        public NetworkOptions build() {
            return new NetworkOptions(this);
        }

        private static int requireRange(String name, int value, int min, int max) {
            if (value < min || value > max) {
                throw new IllegalArgumentException(name + " is " + value + ", but must be from " + min + " to " + max);
            }
            return value;
        }

        private static Duration requireNotNegative(String name, Duration time) {
            if (time.isNegative()) {
                throw new IllegalArgumentException(name + " is " + time + ", but cannot be negative");
            }
            return time;
        }
    }
}
