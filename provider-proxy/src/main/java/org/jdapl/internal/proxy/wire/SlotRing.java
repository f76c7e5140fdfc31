package org.jdapl.internal.proxy.wire;

import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.RingMath;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;

/**
 * One queue in shared memory: three counters, and a slot for each operation, which {@link WorkSlot} lays out.
 *
 * <p>A pair's queue uses its slots in turn. A pool's receives finish in any order, so it lists the slots that it posts, and
 * each finished one is pushed on a stack at the queue of the pair that used it.
 *
 * <pre>
 *   0  how many the client has posted
 * 128  how many the proxy has given to the device
 * 136  how many have finished
 * 144  the top of the stack: a slot's number plus 1
 * 256  the slots, and then a pool's list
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

    /** Returns the size of a queue, which keeps the next one aligned. */
    public static long bytes(int depth, int maxSegments) {
        SlotRing slots = new SlotRing(0, depth, maxSegments);
        return (slots.listed(slots.count - 1L) + Integer.BYTES + FIRST - 1) & -FIRST;
    }

    public static long bytes(QueueShape shape) {
        return bytes(shape.depth(), shape.maxSegments());
    }

    public int count() {
        return count;
    }

    /** Returns the address of a slot, whose number may be anything. */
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

    /** Says which slot of a pool a post is in. */
    public void list(long post, int slot) {
        RawMemory.putInt(listed(post), slot);
    }

    public int slotOf(long post) {
        return RawMemory.getInt(listed(post)) & (count - 1);
    }

    /** For the proxy, which never follows a link: hands over a finished slot of a pool. */
    public void push(SlotRing pool, int slot) {
        int top;
        do {
            top = RawMemory.getIntAcquire(base + STACK);
            WorkSlot.setNext(pool.slot(slot), top - 1);
        } while (!RawMemory.compareAndSetInt(base + STACK, top, slot + 1));
    }

    /** For a client: empties the stack, and returns its oldest slot or {@link #NONE}. {@link WorkSlot#next} leads to the later ones. */
    public int popAll(SlotRing pool) {
        int top;
        do {
            top = RawMemory.getIntAcquire(base + STACK);
        } while (top != 0 && !RawMemory.compareAndSetInt(base + STACK, top, 0));
        int later = NONE;
        int slot = top - 1;
        while (slot != NONE) {
            int earlier = WorkSlot.next(pool.slot(slot));
            WorkSlot.setNext(pool.slot(slot), later);
            later = slot;
            slot = earlier;
        }
        return later;
    }

    private long listed(long post) {
        return base + FIRST + stride * count + Integer.BYTES * (post & (count - 1));
    }
}
