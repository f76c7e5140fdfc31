package org.jdapl.tools.perf;

/** The tests. */
enum TestKind {
    SEND_LAT("send-lat", 1, 8, 2),
    WRITE_LAT("write-lat", 2, 8, 2),
    SEND_BW("send-bw", 3, 64 << 10, 1),
    WRITE_BW("write-bw", 4, 64 << 10, 1);

    /** What stands for it in a {@link Greeting}. */
    final byte code;

    final int usualSize;

    /** The operations that one step's time is divided by: a round trip has two. */
    final int operationsPerStep;

    private final String word;

    TestKind(String word, int code, int usualSize, int operationsPerStep) {
        this.word = word;
        this.code = (byte) code;
        this.usualSize = usualSize;
        this.operationsPerStep = operationsPerStep;
    }

    boolean isRoundTrip() {
        return operationsPerStep > 1;
    }

    /** A write can be seen to arrive only by its last byte. */
    int leastSize() {
        return this == WRITE_LAT ? 1 : 0;
    }

    Workload workload(Channel channel) {
        return switch (this) {
            case SEND_LAT -> new SendLatency(channel);
            case WRITE_LAT -> new WriteLatency(channel);
            case SEND_BW -> new SendBandwidth(channel);
            case WRITE_BW -> new WriteBandwidth(channel);
        };
    }

    @Override
    public String toString() {
        return word;
    }
}
