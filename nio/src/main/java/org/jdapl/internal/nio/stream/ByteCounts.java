package org.jdapl.internal.nio.stream;

/** The bytes that an application has written and read. They are counted with no lock, so they may lag behind a busy thread. */
public record ByteCounts(long movedSent, long movedReceived, long tcpSent, long tcpReceived) {
    public static final ByteCounts NONE = new ByteCounts(0, 0, 0, 0);

    public ByteCounts plus(ByteCounts other) {
        return new ByteCounts(
                movedSent + other.movedSent,
                movedReceived + other.movedReceived,
                tcpSent + other.tcpSent,
                tcpReceived + other.tcpReceived);
    }

    public long total() {
        return movedSent + movedReceived + tcpSent + tcpReceived;
    }
}
