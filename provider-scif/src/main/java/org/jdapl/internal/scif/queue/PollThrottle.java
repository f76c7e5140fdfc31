package org.jdapl.internal.scif.queue;

/**
 * Keeps a reader off the heels of a fast stream. Each look takes the cache line that the writer is filling, and the writer
 * stalls until it has it back. So a reader that has caught up rests for a moment, for as long as that brings it batches.
 */
final class PollThrottle {
    private static final long BACKOFF_NANOS = 2000;

    /** The messages that must come, several to a look, and within the following time, before a first rest is risked. */
    private static final int STREAM_MESSAGES = 256;

    private static final long STREAM_NANOS = 100_000;

    /** The fewest that a rest must bring. */
    private static final int MIN_BATCH = 8;

    private int streamed;
    private boolean streaming;

    /** When the rest began, or else the count of messages. */
    private long since;

    boolean isStreaming() {
        return streaming;
    }

    /** Tells whether a poll should not look yet. */
    boolean isBackingOff() {
        return streaming && System.nanoTime() - since < BACKOFF_NANOS;
    }

    /** Hears of a look that took all there was. */
    void drained(int messages) {
        if (streaming) {
            streaming = messages >= MIN_BATCH;
            since = System.nanoTime();
        } else if (messages > 1) {
            count(messages);
        }
    }

    private void count(int messages) {
        boolean first = streamed == 0;
        streamed += messages;
        if (first || streamed >= STREAM_MESSAGES) {
            long now = System.nanoTime();
            streaming = streamed >= STREAM_MESSAGES && (first || now - since < STREAM_NANOS);
            streamed = streamed < STREAM_MESSAGES ? streamed : 0;
            since = now;
        }
    }
}
