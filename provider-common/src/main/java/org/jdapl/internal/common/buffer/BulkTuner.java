package org.jdapl.internal.common.buffer;

import java.util.concurrent.TimeUnit;

/**
 * Chooses the {@link BulkWindow} of a stream by timing it. No size suits every pair of CPUs. If they share a cache, a
 * window that fits that cache is twice as fast as a larger one. If they do not, the writer must take each line of such a
 * window away from the reader, which is twice as slow as going through main memory. The scheduler moves threads, so
 * the tuner gives the other size a <em>trial</em> from time to time.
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
    private static final int EPOCHS_TO_WARM_LARGE = BulkWindow.LARGE.bytes() / LAP_BYTES / LAPS_PER_EPOCH;

    /** The first trial of the large window faults its pages in, which only a long stream earns back. */
    private static final int FIRST_INTERVAL = 32;

    // The epochs between two trials. Their number doubles with each trial that loses, since one may lose by chance.
    private static final int MIN_INTERVAL = 4;
    private static final int MAX_INTERVAL_IN_MEDIUM = 256;

    /** The large window costs about the same wherever the CPUs are, so only a trial shows that they have come closer. */
    private static final int MAX_INTERVAL_IN_LARGE = 64;

    /** The large window takes more memory and cache, so it must save an eighth of the time. */
    private static final int MARGIN_SHIFT = 3;

    /** The costs of this epoch's laps, in ascending order. */
    private final long[] costs = new long[LAPS_PER_EPOCH];

    private BulkWindow timed = BulkWindow.BUILT_IN;
    private BulkWindow chosen = BulkWindow.MEDIUM;
    private int laps;
    private int epochs;
    private int interval = FIRST_INTERVAL;
    private long lastCost;

    /** The cost of the chosen window. It is the lower of two epochs, so that one disturbed epoch changes nothing. */
    private long chosenCost;

    /** What {@link #chosenCost} was at the last trial, or 0 before the first. */
    private long comparedCost;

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
            chosen = BulkWindow.MEDIUM;
            interval = FIRST_INTERVAL;
            comparedCost = 0;
            return cost < BUSY_LAP_NANOS ? chosen : current;
        }
        if (current != chosen) {
            return current == BulkWindow.LARGE && epochs <= EPOCHS_TO_WARM_LARGE ? current : endTrial(current, cost);
        }
        chosenCost = Math.min(cost, lastCost);
        lastCost = cost;
        if (!isTrialDue()) {
            return chosen;
        }
        return chosen == BulkWindow.MEDIUM && chosenCost < BUSY_LAP_NANOS ? BulkWindow.LARGE : BulkWindow.MEDIUM;
    }

    /** A cost that has halved or doubled means other messages or other CPUs, of which the last trial says nothing. */
    private boolean isTrialDue() {
        boolean changed = comparedCost > 0 && (chosenCost > 2 * comparedCost || comparedCost > 2 * chosenCost);
        return epochs >= (changed ? MIN_INTERVAL : interval);
    }

    private BulkWindow endTrial(BulkWindow tried, long cost) {
        boolean large = tried == BulkWindow.LARGE;
        if (large ? isLargeBetter(cost, chosenCost) : !isLargeBetter(chosenCost, cost)) {
            chosen = tried;
            chosenCost = cost;
            lastCost = cost;
            epochs = 0;
            interval = MIN_INTERVAL;
        } else {
            interval = Math.min(large ? MAX_INTERVAL_IN_MEDIUM : MAX_INTERVAL_IN_LARGE, 2 * interval);
        }
        comparedCost = chosenCost;
        return chosen;
    }

    private static boolean isLargeBetter(long largeCost, long mediumCost) {
        return largeCost < mediumCost - (mediumCost >> MARGIN_SHIFT);
    }
}
