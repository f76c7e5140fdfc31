package org.jdapl.internal.scif.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Arrays;
import java.util.BitSet;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.shm.DoorbellPage;

/** This adapter's completion queues. Each has an index, which selects its block in the doorbell page. */
public final class CompletionQueueTable {
    /** The adapter and its connection manager may each have one queue of their own. */
    public static final int MAX_APPLICATION_QUEUES = DoorbellPage.MAX_QUEUES - 2;

    private final ScifContext context;

    @GuardedBy("context")
    private final BitSet usedIndexes = new BitSet();

    /** Copied on write, under the device monitor. */
    private volatile ScifCompletionQueue[] queues = {};

    public CompletionQueueTable(ScifContext context) {
        this.context = context;
    }

    public CompletionQueue create(QueueLock lock) {
        int index = takeIndex();
        ScifCompletionQueue queue;
        try (Rollback rollback = new Rollback()) {
            rollback.add(() -> freeIndex(index));
            // A queue takes direct memory, for which the JVM may collect garbage and sleep.
            queue = new ScifCompletionQueue(context.doorbellPage(), index, lock, this::remove);
            rollback.commit();
        }
        synchronized (context) {
            context.addQueueLock(lock);
            ScifCompletionQueue[] more = Arrays.copyOf(queues, queues.length + 1);
            more[more.length - 1] = queue;
            queues = more;
            return queue;
        }
    }

    /** Returns the open queues. The caller must not change the array. */
    ScifCompletionQueue[] snapshot() {
        return queues;
    }

    private int takeIndex() {
        synchronized (context) {
            int index = usedIndexes.nextClearBit(0);
            if (index == DoorbellPage.MAX_QUEUES) {
                throw new DatException(
                        ReturnType.INSUFFICIENT_RESOURCES,
                        "an adapter on scif0 has room for " + MAX_APPLICATION_QUEUES
                                + " dispatchers besides its own; close some");
            }
            usedIndexes.set(index);
            return index;
        }
    }

    private void freeIndex(int index) {
        synchronized (context) {
            usedIndexes.clear(index);
        }
    }

    private void remove(ScifCompletionQueue queue) {
        synchronized (context) {
            freeIndex(queue.index());
            context.removeQueueLock(queue.lock());
            queues = Arrays.stream(queues).filter(other -> other != queue).toArray(ScifCompletionQueue[]::new);
        }
    }
}
