package org.jdapl.internal.openib.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
import java.util.function.Supplier;
import org.jdapl.internal.common.io.EpollLoop;

/**
 * Polls every completion queue of a device a few times a second, for as long as some QP needs that. A failed operation
 * then breaks its connection, and an SRQ's low watermark is noticed, even if the application does not poll that EVD.
 */
final class CqPollTimer {
    private static final int PERIOD_MILLIS = 200;

    private final EpollLoop eventLoop;
    private final Supplier<List<VerbsCompletionQueue>> queues;

    /** The number of QPs that need the periodic poll. */
    @GuardedBy("this")
    private int users;

    CqPollTimer(EpollLoop eventLoop, Supplier<List<VerbsCompletionQueue>> queues) {
        this.eventLoop = eventLoop;
        this.queues = queues;
    }

    synchronized void addUser() {
        if (users++ == 0) {
            eventLoop.schedulePeriodic(PERIOD_MILLIS, this::pollAll);
        }
    }

    synchronized void removeUser() {
        if (--users == 0) {
            eventLoop.cancelPeriodic();
        }
    }

    private void pollAll() {
        // The loop uses an index, because an iterator would be garbage in a process that otherwise makes none.
        List<VerbsCompletionQueue> all = queues.get();
        for (int i = 0; i < all.size(); i++) {
            all.get(i).lockAndProgress();
        }
    }
}
