package org.jdapl.internal.channel.ring;

import java.util.concurrent.Semaphore;
import org.jdapl.internal.common.buffer.BulkTuner;
import org.jdapl.internal.common.buffer.BulkWindow;

/** Decides when a {@link MappedWriter} uses the large window, by timing its stream. The writer's lock guards this. */
public final class WindowGrowth {
    public static final int LARGEST = BulkWindow.LARGE.bytes();

    /** A lap with more messages has short ones, which gain nothing from the large window. */
    private static final int MOST_MESSAGES_PER_LAP = 256;

    private final Semaphore allowance;
    private final BulkTuner tuner = new BulkTuner();
    private BulkWindow window = BulkWindow.BUILT_IN;
    private boolean holdsPermit;
    private long lapEnd;
    private long lapStartNanos;
    private long messagesAtLapStart;

    /** @param allowance has a permit for each ring of the network that may still grow */
    public WindowGrowth(Semaphore allowance) {
        this.allowance = allowance;
    }

    boolean isLarge() {
        return window == BulkWindow.LARGE;
    }

    /** Takes the totals of the stream so far, and returns after how many more bytes it wants them again. */
    long look(long bytes, long messages) {
        if (bytes >= lapEnd) {
            long now = System.nanoTime();
            BulkWindow next = messages - messagesAtLapStart > MOST_MESSAGES_PER_LAP
                    ? BulkWindow.BUILT_IN
                    : tuner.afterLap(window, now - lapStartNanos);
            if (next == BulkWindow.LARGE && !holdsPermit) {
                holdsPermit = allowance.tryAcquire();
            }
            window = next == BulkWindow.LARGE && !holdsPermit ? window : next;
            lapEnd = bytes + BulkTuner.LAP_BYTES;
            lapStartNanos = now;
            messagesAtLapStart = messages;
        }
        return lapEnd - bytes;
    }

    /** Starts afresh. The ring's pages have been freed. */
    void reset() {
        window = BulkWindow.BUILT_IN;
        if (holdsPermit) {
            holdsPermit = false;
            allowance.release();
        }
    }
}
