package org.jdapl.internal.nio.stream;

import org.jspecify.annotations.Nullable;

/** Runs an action once a stream has carried some traffic. A race between the reader and the writer only shifts that moment. */
public final class TrafficAlarm {
    private volatile @Nullable Runnable action;
    private long bytesLeft;
    private long callsLeft;

    TrafficAlarm() {}

    /** Runs an action once, inside the read or write that reaches either limit. */
    public void set(long bytes, long calls, Runnable due) {
        bytesLeft = bytes;
        callsLeft = calls;
        action = due;
    }

    /** Counts the result of a read or a write, and returns it. */
    long count(long bytes) {
        if (action != null && bytes > 0) {
            bytesLeft -= bytes;
            if (--callsLeft <= 0 || bytesLeft <= 0) {
                Runnable due = take();
                if (due != null) {
                    due.run();
                }
            }
        }
        return bytes;
    }

    private synchronized @Nullable Runnable take() {
        Runnable due = action;
        action = null;
        return due;
    }
}
