package org.jdapl.benchmarks.duel;

/** What the two sides do in a turn. */
public enum Exchange {
    /** Each side answers the other's message. The figure is half a round trip. */
    ROUND_TRIP,
    /** The same, but jdapl replaces a receive only after it has answered, as {@code jdapl perf} does. C peers post none. */
    ANSWER,
    /** The leader sends without waiting, and the follower answers the last message. */
    STREAM,
    /** Each side spins on the last word of the other's RDMA write. The figure is half a round trip. */
    WRITE_ROUND_TRIP,
    WRITE,
    READ;

    public boolean isRoundTrip() {
        return this == ROUND_TRIP || this == ANSWER || this == WRITE_ROUND_TRIP;
    }

    /** Returns how many operations take about a millisecond. */
    int countFor(int size) {
        return switch (this) {
            case ROUND_TRIP, ANSWER, WRITE_ROUND_TRIP -> Math.max(4, Math.min(2000, (4 << 20) / size));
            case STREAM -> Math.max(2, Math.min(50_000, (7 << 20) / size));
            case WRITE, READ -> Math.max(2, Math.min(50_000, (48 << 20) / size));
        };
    }
}
