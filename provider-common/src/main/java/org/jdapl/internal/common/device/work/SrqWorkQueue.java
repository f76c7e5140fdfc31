package org.jdapl.internal.common.device.work;

import java.util.Arrays;
import java.util.BitSet;
import org.jdapl.internal.common.concurrent.QueueLock;

/**
 * The receives of a shared receive queue (SRQ), in numbered slots. The owner, which is a subclass, posts them. The
 * device takes them in order, and moves each to the receive queue of the queue pair that uses it. {@link #lock} guards
 * the slots, and may be taken while a completion queue's lock is held.
 */
public abstract class SrqWorkQueue {
    public static final int NONE = -1;

    private final QueueLock lock = new QueueLock();
    private final int maxSegments;
    private final int spareSegments;
    private final BitSet posted = new BitSet();
    private WorkRequest[] slots = {};
    private int[] free = {};
    private int freeCount;

    /** A ring of the slots that the device has yet to take. */
    private int[] ready = {};

    private int readyHead;
    private int readyCount;

    /**
     * Creates an empty queue.
     *
     * @param spareSegments as in a {@link WorkQueue}
     */
    protected SrqWorkQueue(int depth, int maxSegments, int spareSegments) {
        this.maxSegments = maxSegments;
        this.spareSegments = spareSegments;
        ensureCapacity(depth);
    }

    public final QueueLock lock() {
        return lock;
    }

    public final int maxSegments() {
        return maxSegments + spareSegments;
    }

    /** Returns the largest depth that this queue has had. */
    public final int slotCount() {
        return slots.length;
    }

    /** Returns how many receives are posted and have not been moved. */
    public final int available() {
        return slots.length - freeCount;
    }

    public final WorkRequest get(int slot) {
        return slots[slot];
    }

    /** Takes the oldest slot that the device does not have, or returns {@link #NONE}. */
    public final int take() {
        assert lock.isHeldByCurrentThread();
        if (readyCount == 0) {
            return NONE;
        }
        int slot = ready[readyHead];
        readyHead = (readyHead + 1) % ready.length;
        readyCount--;
        return slot;
    }

    /** Returns a slot that the device took, but that got no message, to the end of the queue. */
    public final void putBack(int slot) {
        assert lock.isHeldByCurrentThread();
        ready[(readyHead + readyCount++) % ready.length] = slot;
    }

    /**
     * Posts a taken receive to a queue that has no unfinished receive, and frees its slot. The caller holds that
     * queue's lock too.
     */
    public final void moveTo(int slot, WorkQueue receives) {
        assert lock.isHeldByCurrentThread();
        receives.get(receives.posted()).copyFrom(slots[slot]);
        receives.commit();
        posted.clear(slot);
        free[freeCount++] = slot;
        onMoved();
    }

    public final boolean uses(Registration memory) {
        assert lock.isHeldByCurrentThread();
        return posted.stream().anyMatch(slot -> slots[slot].uses(memory));
    }

    /** Returns a free slot for the owner to fill. */
    protected final WorkRequest next() {
        assert lock.isHeldByCurrentThread();
        return slots[free[freeCount - 1]];
    }

    /** Posts the slot that {@link #next} gave. */
    protected final void commit() {
        assert lock.isHeldByCurrentThread();
        int slot = free[--freeCount];
        posted.set(slot);
        putBack(slot);
    }

    protected final void ensureCapacity(int depth) {
        int old = slots.length;
        if (depth <= old) {
            return;
        }
        int[] longer = new int[depth];
        Arrays.setAll(longer, i -> i < readyCount ? ready[(readyHead + i) % old] : 0);
        ready = longer;
        readyHead = 0;
        slots = Arrays.copyOf(slots, depth);
        free = Arrays.copyOf(free, depth);
        for (int slot = depth - 1; slot >= old; slot--) {
            slots[slot] = new WorkRequest(maxSegments);
            free[freeCount++] = slot;
        }
        // This grows the set now, so that no post has to.
        posted.set(depth);
        posted.clear(depth);
    }

    /** Is called after each move, under the lock, and must not block. */
    protected abstract void onMoved();
}
