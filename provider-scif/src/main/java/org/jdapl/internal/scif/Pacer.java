package org.jdapl.internal.scif;

/**
 * Keeps a reader off the heels of a fast stream. Each look takes the cache line that the writer is filling, and the writer
 * stalls until it has it back. So a reader that has caught up rests for a moment, for as long as that brings it batches.
 */
final class Pacer {
    private static final long REST_NANOS = 2000;

    /** The messages that must come back to back before a first rest is risked. */
    private static final int STREAM = 256;

    /** The fewest that a rest must bring. */
    private static final int WORTHWHILE = 8;

    private int streamed;
    private boolean streaming;
    private long restStart;

    boolean isStreaming() {
        return streaming;
    }

    /** Tells whether a poll should not look yet. */
    boolean isResting() {
        return streaming && System.nanoTime() - restStart < REST_NANOS;
    }

    /** Hears of a look that took all there was. */
    void caughtUp(int messages) {
        if (streaming && messages < WORTHWHILE) {
            streamed = 0;
            streaming = false;
        } else if (messages > 1) {
            streamed = Math.min(STREAM, streamed + messages);
            streaming = streamed == STREAM;
            if (streaming) {
                restStart = System.nanoTime();
            }
        }
    }
}
