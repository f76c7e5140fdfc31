package org.jdapl.messaging;

import java.util.concurrent.TimeUnit;

/**
 * Decides whether a session's ACK waits for the application's reply, which then carries it. That saves half the datagrams of a
 * quick exchange. A wrong guess delays the peer's send by about a millisecond, so an ACK waits only after a run of quick
 * replies, and one wrong guess ends the run.
 */
final class AckDelay {
    private static final long QUICK_NANOS = TimeUnit.MICROSECONDS.toNanos(20);
    private static final int QUICK_REPLIES_NEEDED = 16;

    private int quickReplies;
    private int unansweredFrames;
    private long lastFrameAt;
    private boolean delayed;

    void onFrame(long now) {
        unansweredFrames++;
        lastFrameAt = now;
    }

    void onTransmitted(long now) {
        if (unansweredFrames > 0) {
            boolean quick = unansweredFrames == 1 && now - lastFrameAt < QUICK_NANOS;
            quickReplies = quick ? Math.min(quickReplies + 1, QUICK_REPLIES_NEEDED) : 0;
            unansweredFrames = 0;
        }
        delayed = false;
    }

    /** Returns true at most once between two sends. */
    boolean tryDelay() {
        boolean delays = !delayed && unansweredFrames == 1 && quickReplies == QUICK_REPLIES_NEEDED;
        delayed |= delays;
        return delays;
    }
}
