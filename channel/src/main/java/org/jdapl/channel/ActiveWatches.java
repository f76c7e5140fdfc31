package org.jdapl.channel;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.internal.channel.wait.WakeUpRequest;

/**
 * The watches that a selector checks in each pass. A watch becomes <em>active</em> at a signal. It becomes idle again, and then
 * costs nothing, once it has asked its peer for the next signal. Only the thread that selects uses this.
 */
final class ActiveWatches {
    private final List<Watch> watches = new ArrayList<>();

    /** Where the last pass was when an action threw, so that such an action starves no other. */
    private int next;

    void activate(Watch watch) {
        watch.settling = false;
        watch.usedSinceSweep = true;
        if (!watch.active) {
            watch.active = true;
            watches.add(watch);
        }
    }

    boolean isEmpty() {
        return watches.isEmpty();
    }

    /** Runs the action of each watch that is ready, and returns their number. */
    int runReady() throws IOException, InterruptedException {
        int count = 0;
        for (int left = watches.size(); left > 0; left--) {
            next = next < watches.size() ? next : 0;
            Watch watch = watches.get(next++);
            if (watch.condition.isReady() && !watch.hasEnded()) {
                watch.usedSinceSweep = true;
                watch.settling = false;
                count++;
                watch.action.run();
            }
        }
        return count;
    }

    /**
     * Makes watches idle: all that are not ready, or only those that have not been used since the last sweep.
     *
     * @return whether one was found ready
     */
    boolean sweep(boolean all, long now) {
        boolean anyReady = false;
        int kept = 0;
        for (int i = 0; i < watches.size(); i++) {
            Watch watch = watches.get(i);
            boolean keep;
            if (watch.hasEnded()) {
                watch.close();
                keep = false;
            } else if (!all && watch.usedSinceSweep) {
                keep = true;
            } else {
                boolean unsure = watch.condition.requestSignal() && !hasSettled(watch, now);
                boolean ready = watch.condition.isReady();
                anyReady |= ready;
                keep = ready || unsure;
            }
            watch.usedSinceSweep = false;
            watch.active = keep;
            if (keep) {
                watches.set(kept++, watch);
            }
        }
        while (watches.size() > kept) {
            watches.remove(watches.size() - 1);
        }
        return anyReady;
    }

    private static boolean hasSettled(Watch watch, long now) {
        if (!watch.settling) {
            watch.settling = true;
            watch.armedAt = now;
        }
        return now - watch.armedAt >= WakeUpRequest.SETTLE_NANOS;
    }
}
