package org.jdapl.internal.openib.queue;

import java.util.List;
import java.util.function.Supplier;
import org.jdapl.internal.common.io.EpollLoop;

/**
 * Polls each completion queue a few times a second while some queue pair needs that, so that a failed operation breaks its
 * connection, and a shared queue's low watermark is noticed, even if the application is not looking at that dispatcher.
 */
public final class CqPollTimer {
    private static final int PERIOD_MILLIS = 200;

    private final EpollLoop poller;
    private final Supplier<List<VerbsCompletionQueue>> queues;
    private int pairs;

    public CqPollTimer(EpollLoop poller, Supplier<List<VerbsCompletionQueue>> queues) {
        this.poller = poller;
        this.queues = queues;
    }

    synchronized void pairJoined() {
        if (pairs++ == 0) {
            poller.schedulePeriodic(PERIOD_MILLIS, this::walk);
        }
    }

    synchronized void pairLeft() {
        if (--pairs == 0) {
            poller.cancelPeriodic();
        }
    }

    private void walk() {
        // By index, since an iterator would be garbage in a process that makes none.
        List<VerbsCompletionQueue> all = queues.get();
        for (int i = 0; i < all.size(); i++) {
            all.get(i).catchUp();
        }
    }
}
