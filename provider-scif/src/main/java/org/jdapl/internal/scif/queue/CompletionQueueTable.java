package org.jdapl.internal.scif.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jspecify.annotations.Nullable;

/** This adapter's completion queues. Each has an index, which selects its block in the doorbell page. */
public final class CompletionQueueTable {
    /** The adapter and its connection manager may each have one queue of their own. */
    public static final int MAX_APPLICATION_QUEUES = DoorbellPage.MAX_QUEUES - 2;

    private final ScifContext context;

    @GuardedBy("context")
    private final BitSet usedIndexes = new BitSet();

    /** The open queues, by index. It changes under the device monitor. */
    private final AtomicReferenceArray<@Nullable ScifCompletionQueue> queues =
            new AtomicReferenceArray<>(DoorbellPage.MAX_QUEUES);

    private volatile int indexLimit;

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
            queues.set(index, queue);
            indexLimit = usedIndexes.length();
            return queue;
        }
    }

    /** Returns a number above the index of every open queue. */
    int indexLimit() {
        return indexLimit;
    }

    @Nullable
    ScifCompletionQueue get(int index) {
        return queues.get(index);
    }

    private int takeIndex() {
        synchronized (context) {
            int index = usedIndexes.nextClearBit(0);
            if (index == DoorbellPage.MAX_QUEUES) {
                throw new DatException(
                        ReturnType.INSUFFICIENT_RESOURCES,
                        "an adapter on scif0 has room for " + MAX_APPLICATION_QUEUES
                                + " dispatchers, not counting those that jdapl uses internally; close some");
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
            queues.set(queue.index(), null);
        }
    }
}
