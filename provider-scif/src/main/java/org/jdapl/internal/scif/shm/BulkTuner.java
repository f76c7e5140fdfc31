package org.jdapl.internal.scif.shm;

import java.util.concurrent.TimeUnit;

/**
 * Chooses the {@link BulkWindow} of a stream by timing it. No size suits every pair of CPUs. If they share a cache, a
 * window that fits that cache is twice as fast as a larger one. If they do not, the writer must take each line of such a
 * window away from the reader, which is twice as slow as going through main memory. The scheduler moves threads, so
 * the tuner tries the other size from time to time.
 *
 * <p>A <em>lap</em> is {@link #LAP_BYTES} of chunks, and an <em>epoch</em> is several laps. The cost of an epoch is that
 * of its median lap, which a pause in the stream does not change.
 */
public final class BulkTuner {
    public static final int LAP_BYTES = 1 << 20;

    static final int LAPS_PER_EPOCH = 8;

    /** A slower stream has nothing to gain from more memory. */
    private static final long BUSY_LAP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** The first pass through the large window may fault its pages in, and says nothing about the later ones. */
    private static final int EPOCHS_TO_WARM_LARGE = BulkWindow.LARGE.bytes / LAP_BYTES / LAPS_PER_EPOCH;

    private static final int EPOCHS_BEFORE_TRYING_MEDIUM = 32;

    // The wait between trials of the large window doubles with each that it loses, since one may be lost by chance.
    private static final int MIN_EPOCHS_BEFORE_TRYING_LARGE = 8;
    private static final int MAX_EPOCHS_BEFORE_TRYING_LARGE = 256;

    /** The large window takes more memory and cache, so it must save an eighth of the time. */
    private static final int MARGIN_SHIFT = 3;

    /** The costs of this epoch's laps, in ascending order. */
    private final long[] costs = new long[LAPS_PER_EPOCH];

    private BulkWindow timed = BulkWindow.BUILT_IN;
    private int laps;
    private int epochs;
    private int epochsBeforeTryingLarge = MIN_EPOCHS_BEFORE_TRYING_LARGE;
    private long mediumCost;

    /** What the large window was last compared with. */
    private long comparedCost;

    /** 0 until the large window has been timed. */
    private long largeCost;

    /** Records a lap in a window, and returns the window to use from now on. */
    public BulkWindow afterLap(BulkWindow current, long nanos) {
        if (current != timed) {
            timed = current;
            laps = 0;
            epochs = 0;
        }
        int at = laps++;
        for (; at > 0 && costs[at - 1] > nanos; at--) {
            costs[at] = costs[at - 1];
        }
        costs[at] = nanos;
        if (laps < LAPS_PER_EPOCH) {
            return current;
        }
        laps = 0;
        epochs++;
        return choose(current, costs[LAPS_PER_EPOCH / 2]);
    }

    private BulkWindow choose(BulkWindow current, long cost) {
        if (current == BulkWindow.BUILT_IN) {
            return cost < BUSY_LAP_NANOS ? BulkWindow.MEDIUM : current;
        }
        if (current == BulkWindow.MEDIUM) {
            mediumCost = cost;
            return cost < BUSY_LAP_NANOS && (isLargeBetter() || isTrialDue())
                    ? BulkWindow.LARGE
                    : current;
        }
        if (epochs <= EPOCHS_TO_WARM_LARGE) {
            return current;
        }
        largeCost = cost;
        comparedCost = mediumCost;
        if (isLargeBetter()) {
            epochsBeforeTryingLarge = MIN_EPOCHS_BEFORE_TRYING_LARGE;
            return epochs < EPOCHS_BEFORE_TRYING_MEDIUM ? current : BulkWindow.MEDIUM;
        }
        epochsBeforeTryingLarge = Math.min(MAX_EPOCHS_BEFORE_TRYING_LARGE, 2 * epochsBeforeTryingLarge);
        return BulkWindow.MEDIUM;
    }

    /** A cost that has halved or doubled means other messages or other CPUs, of which the last trial says nothing. */
    private boolean isTrialDue() {
        boolean changed = mediumCost > 2 * comparedCost || comparedCost > 2 * mediumCost;
        return epochs >= (changed ? MIN_EPOCHS_BEFORE_TRYING_LARGE : epochsBeforeTryingLarge);
    }

    private boolean isLargeBetter() {
        return largeCost < mediumCost - (mediumCost >> MARGIN_SHIFT);
    }
}
