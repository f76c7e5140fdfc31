package org.jdapl.tools.perf.workload;

import org.jdapl.channel.NetworkOptions;

/** The tests that {@code --test} selects. */
public enum TestKind {
    SEND_LAT("send-lat", 1, 8),
    WRITE_LAT("write-lat", 2, 8),
    READ_LAT("read-lat", 5, 8),
    ATOMIC_LAT("atomic-lat", 6, Long.BYTES),
    SEND_BW("send-bw", 3, 64 << 10),
    WRITE_BW("write-bw", 4, 64 << 10),
    READ_BW("read-bw", 7, 64 << 10),
    CHANNEL_LAT("channel-lat", 11, 8),
    CHANNEL_BW("channel-bw", 12, 64 << 10),
    CONNECT("connect", 8, 0),
    REGISTER("register", 9, 1 << 20),
    REGISTER_CACHED("register-cached", 10, 1 << 20);

    private final byte code;

    private final int defaultSize;

    private final String label;

    TestKind(String word, int code, int defaultSize) {
        this.label = word;
        this.code = (byte) code;
        this.defaultSize = defaultSize;
    }

    /** Returns the number that stands for this test in a {@link PerfPrivateData}. */
    byte code() {
        return code;
    }

    public int defaultSize() {
        return defaultSize;
    }

    boolean isRoundTrip() {
        return this == SEND_LAT || this == WRITE_LAT || this == CHANNEL_LAT;
    }

    boolean usesChannel() {
        return this == CHANNEL_LAT || this == CHANNEL_BW;
    }

    /** Tells whether the test runs without a peer. */
    public boolean isLocal() {
        return this == REGISTER || this == REGISTER_CACHED;
    }

    boolean reads() {
        return this == READ_LAT || this == READ_BW;
    }

    /** Returns the operations that one step's time is divided by. */
    public int operationsPerStep() {
        return isRoundTrip() ? 2 : 1;
    }

    /**
     * Returns the smallest transfer size. The target of a write polls the last byte, so such a write cannot be empty.
     */
    public int minSize() {
        return switch (this) {
            case WRITE_LAT, REGISTER, REGISTER_CACHED -> 1;
            case ATOMIC_LAT -> Long.BYTES;
            default -> 0;
        };
    }

    public int largestSize() {
        return switch (this) {
            case ATOMIC_LAT, CONNECT -> defaultSize;
            case CHANNEL_LAT, CHANNEL_BW -> NetworkOptions.LARGEST_MESSAGE_SIZE;
            default -> Integer.MAX_VALUE;
        };
    }

    @Override
    public String toString() {
        return label;
    }
}
