package org.jdapl.internal.openib.queue;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.openib.card.QpFlush;

/**
 * Polls every completion queue of a device a few times a second, for as long as some QP needs that. A failed operation
 * then breaks its connection, and an SRQ's low watermark is noticed, even if the application does not poll that EVD.
 * The queues of a QP that is being flushed are polled every millisecond.
 */
final class CqPollTimer {
    private static final int PERIOD_MILLIS = 200;
    private static final int FLUSH_PERIOD_MILLIS = 1;

    private final EpollLoop eventLoop;
    private final Supplier<List<VerbsCompletionQueue>> queues;

    /** The QPs that need the periodic poll. */
    private final Set<VerbsQueuePair> users = ConcurrentHashMap.newKeySet();

    private final Set<QpFlush> flushes = ConcurrentHashMap.newKeySet();

    /** The period at which the event loop calls, or 0 if it does not. */
    private int period;

    /** Only the event loop uses this time. */
    private long lastPoll = System.nanoTime();

    CqPollTimer(EpollLoop eventLoop, Supplier<List<VerbsCompletionQueue>> queues) {
        this.eventLoop = eventLoop;
        this.queues = queues;
    }

    void addUser(VerbsQueuePair user) {
        users.add(user);
        reschedule();
    }

    void removeUser(VerbsQueuePair user) {
        users.remove(user);
        reschedule();
    }

    /** Polls until a flush has ended. */
    void watch(QpFlush flush) {
        flushes.add(flush);
        reschedule();
    }

    private synchronized void reschedule() {
        int wanted = !flushes.isEmpty() ? FLUSH_PERIOD_MILLIS : users.isEmpty() ? 0 : PERIOD_MILLIS;
        if (wanted == period) {
            return;
        }
        period = wanted;
        if (wanted == 0) {
            eventLoop.cancelPeriodic();
        } else {
            eventLoop.schedulePeriodic(wanted, this::tick);
        }
    }

    private void tick() {
        long now = System.nanoTime();
        if (!flushes.isEmpty()) {
            flushes.removeIf(flush -> flush.tryEnd(now));
            reschedule();
            if (now - lastPoll < TimeUnit.MILLISECONDS.toNanos(PERIOD_MILLIS)) {
                return;
            }
        }
        lastPoll = now;
        // The loop uses an index, because an iterator would be garbage in a process that otherwise makes none.
        List<VerbsCompletionQueue> all = queues.get();
        for (int i = 0; i < all.size(); i++) {
            all.get(i).lockAndProgress();
        }
    }
}
