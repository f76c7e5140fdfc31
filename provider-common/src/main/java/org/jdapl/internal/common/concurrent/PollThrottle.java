package org.jdapl.internal.common.concurrent;

/**
 * Adaptive back-off for the reader of a fast stream. Each poll takes the cache line that the writer is filling, and the
 * writer stalls until it gets the line back. So a reader that has drained the ring backs off for a moment, for as long
 * as that brings it batches of messages.
 *
 * <p>A longer back-off brings longer batches, unless the writer has filled its window and waits for the reader. So the
 * reader tries both lengths at the start of each epoch, and keeps the longer only if its batches were far longer.
 */
public final class PollThrottle {
    static final long SHORT_NANOS = 2000;
    static final long LONG_NANOS = 8000;

    /** The back-offs with which each length is tried. */
    static final int TRIALS = 4;

    static final int EPOCH = 256;

    /** The first back-off needs this many messages, several to a poll, within {@link #STREAM_NANOS}. */
    private static final int STREAM_MESSAGES = 256;

    private static final long STREAM_NANOS = 100_000;

    /** The fewest messages that a back-off must bring for another to follow. */
    private static final int MIN_BATCH = 8;

    private int streamed;
    private boolean streaming;
    private long backOffNanos = SHORT_NANOS;

    /** The back-offs since the epoch began. */
    private int backOffs;

    /** The messages of the long trials, less twice those of the short trials. */
    private int gain;

    /** When the back-off began or, outside a stream, when the counting of messages began. */
    private long since;

    public boolean isStreaming() {
        return streaming;
    }

    /** Tells whether a poll should leave the ring alone for now. */
    public boolean isBackingOff() {
        return streaming && System.nanoTime() - since < backOffNanos;
    }

    long backOffNanos() {
        return backOffNanos;
    }

    /** Records a poll that has emptied the ring. */
    public void drained(int messages) {
        if (streaming) {
            streaming = messages >= MIN_BATCH;
            chooseLength(messages);
            since = System.nanoTime();
        } else if (messages > 1) {
            count(messages);
        }
    }

    private void chooseLength(int messages) {
        if (backOffs < 2 * TRIALS) {
            gain += backOffs < TRIALS ? -2 * messages : messages;
        }
        if (++backOffs == EPOCH || !streaming) {
            backOffs = 0;
            gain = 0;
        }
        backOffNanos = backOffs >= TRIALS && (backOffs < 2 * TRIALS || gain > 0) ? LONG_NANOS : SHORT_NANOS;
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
