package org.jdapl.internal.proxy.wire;

import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.RingMath;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;

/**
 * One work queue in shared memory: three counters, and a slot for each operation, which {@link WorkSlot} lays out.
 *
 * <p>A QP's work queue uses its slots in order. An SRQ's receives complete in any order, so the SRQ has a post list
 * that gives the slot of each post. The proxy pushes each completed slot of an SRQ onto a lock-free (Treiber) stack in
 * the receive ring of the QP that used it.
 *
 * <pre>
 * offset 0    how many operations the client has posted
 *      128    how many the proxy has given to the device
 *      136    how many have completed
 *      144    the top of the stack: a slot's number plus 1
 *      256    the slots, followed by an SRQ's post list
 * </pre>
 */
public final class SlotRing {
    public static final int NONE = -1;

    private static final long TAKEN = 128;
    private static final long FINISHED = 136;
    private static final long STACK = 144;
    private static final long FIRST = 256;

    private final long base;
    private final int count;
    private final long stride;

    public SlotRing(long base, int depth, int maxSegments) {
        this.base = base;
        count = RingMath.sizeFor(depth);
        stride = WorkSlot.bytes(maxSegments);
    }

    /** Returns the size of a ring, rounded up so that a ring that follows it is aligned. */
    public static long bytes(int depth, int maxSegments) {
        SlotRing slots = new SlotRing(0, depth, maxSegments);
        return (slots.postListEntry(slots.count - 1L) + Integer.BYTES + FIRST - 1) & -FIRST;
    }

    public static long bytes(QueueShape shape) {
        return bytes(shape.depth(), shape.maxSegments());
    }

    public int count() {
        return count;
    }

    /** Returns the address of a slot. The number wraps around, so any value is safe. */
    public long slot(long number) {
        return base + FIRST + stride * (number & (count - 1));
    }

    public long posted() {
        return RawMemory.getLongAcquire(base);
    }

    public void setPosted(long posts) {
        RawMemory.putLongRelease(base, posts);
    }

    public long taken() {
        return RawMemory.getLongAcquire(base + TAKEN);
    }

    public void setTaken(long posts) {
        RawMemory.putLongRelease(base + TAKEN, posts);
    }

    public long finished() {
        return RawMemory.getLongAcquire(base + FINISHED);
    }

    public void setFinished(long posts) {
        RawMemory.putLongRelease(base + FINISHED, posts);
    }

    /** Records in an SRQ's post list which slot a post uses. */
    public void setSlotOf(long post, int slot) {
        RawMemory.putInt(postListEntry(post), slot);
    }

    public int slotOf(long post) {
        return RawMemory.getInt(postListEntry(post)) & (count - 1);
    }

    /**
     * Pushes a completed slot of an SRQ. The proxy calls this, and never follows a link, which the client could
     * corrupt.
     */
    public void push(SlotRing srq, int slot) {
        int top;
        do {
            top = RawMemory.getIntAcquire(base + STACK);
            WorkSlot.setNext(srq.slot(slot), top - 1);
        } while (!RawMemory.compareAndSetInt(base + STACK, top, slot + 1));
    }

    /**
     * Empties the stack for the client, and returns the oldest slot or {@link #NONE}. {@link WorkSlot#next} leads to
     * the later slots.
     */
    public int popAll(SlotRing srq) {
        int top;
        do {
            top = RawMemory.getIntAcquire(base + STACK);
        } while (top != 0 && !RawMemory.compareAndSetInt(base + STACK, top, 0));
        int later = NONE;
        int slot = top - 1;
        while (slot != NONE) {
            int earlier = WorkSlot.next(srq.slot(slot));
            WorkSlot.setNext(srq.slot(slot), later);
            later = slot;
            slot = earlier;
        }
        return later;
    }

    private long postListEntry(long post) {
        return base + FIRST + stride * count + Integer.BYTES * (post & (count - 1));
    }
}
