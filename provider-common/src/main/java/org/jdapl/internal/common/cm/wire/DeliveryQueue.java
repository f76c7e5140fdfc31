package org.jdapl.internal.common.cm.wire;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.device.address.FabricAddress;

/**
 * The deliveries of received datagrams that wait for the scheduler. Each sender has a queue, the queues are served
 * round-robin, and the scheduler holds one short task at a time. So a sender that floods delays neither timers nor
 * other senders, and loses only its own datagrams.
 */
final class DeliveryQueue {
    static final int MAX_PER_SENDER = 4096;
    static final int DELIVERIES_PER_TASK = 16;

    /** Once so many wait in all, a sender may have only {@link #MAX_PER_SENDER_WHEN_CROWDED} waiting. */
    static final int CROWDED = 4 * MAX_PER_SENDER;

    static final int MAX_PER_SENDER_WHEN_CROWDED = 4;

    private static final int MAX_TOTAL = 2 * CROWDED;

    private final Scheduler scheduler;
    private final Runnable beforeBatch;

    /** The queues that are not empty, in the order in which they will be served. */
    @GuardedBy("this")
    private final Map<QueuePairAddress, Queue<Runnable>> queues = new LinkedHashMap<>();

    @GuardedBy("this")
    private int total;

    @GuardedBy("this")
    private boolean scheduled;

    /** After each offer, {@code beforeBatch} runs at least once, at the start of a task. */
    DeliveryQueue(Scheduler scheduler, Runnable beforeBatch) {
        this.scheduler = scheduler;
        this.beforeBatch = beforeBatch;
    }

    /** Queues a delivery, or drops it if too many wait. Any thread may call this method. */
    synchronized void offer(QueuePairAddress sender, Runnable delivery) {
        if (total < MAX_TOTAL) {
            Queue<Runnable> queue = queues.computeIfAbsent(sender, unused -> new ArrayDeque<>());
            if (queue.size() < (total < CROWDED ? MAX_PER_SENDER : MAX_PER_SENDER_WHEN_CROWDED)) {
                add(queue, delivery);
            }
        }
    }

    /**
     * Runs a task after the deliveries from a port that wait now, which may be at once. The caller holds the control
     * lock.
     */
    void afterDeliveriesFrom(FabricAddress port, Runnable task) {
        int[] unfinished = {1};
        Runnable countDown = () -> {
            if (--unfinished[0] == 0) {
                task.run();
            }
        };
        synchronized (this) {
            for (Map.Entry<QueuePairAddress, Queue<Runnable>> entry : queues.entrySet()) {
                if (entry.getKey().port().matches(port)) {
                    unfinished[0]++;
                    add(entry.getValue(), countDown);
                }
            }
        }
        countDown.run();
    }

    @GuardedBy("this")
    private void add(Queue<Runnable> queue, Runnable delivery) {
        queue.add(delivery);
        total++;
        if (!scheduled) {
            scheduler.execute(this::deliver);
            scheduled = true;
        }
    }

    private void deliver() {
        try {
            int count = batchSize();
            beforeBatch.run();
            for (int i = 0; i < count; i++) {
                take().run();
            }
        } finally {
            scheduleTheRest();
        }
    }

    private synchronized int batchSize() {
        return Math.min(total, DELIVERIES_PER_TASK);
    }

    private synchronized Runnable take() {
        QueuePairAddress sender = queues.keySet().iterator().next();
        Queue<Runnable> queue = Objects.requireNonNull(queues.remove(sender));
        if (queue.size() > 1) {
            queues.put(sender, queue);
        }
        total--;
        return queue.remove();
    }

    private synchronized void scheduleTheRest() {
        scheduled = false;
        if (total > 0) {
            scheduler.execute(this::deliver);
            scheduled = true;
        }
    }
}
