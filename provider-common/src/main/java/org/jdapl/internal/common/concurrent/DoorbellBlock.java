package org.jdapl.internal.common.concurrent;

import java.lang.invoke.VarHandle;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.buffer.RawMemory;

/**
 * The layout of one doorbell in shared memory, through which producers wake up one consumer. The doorbell pages of
 * {@code scif0} and of the proxy are arrays of these blocks, and both formats are released. Each method takes the
 * address of a block. Another process can write all of it, so its contents are only hints.
 *
 * <pre>
 * offset 0    the consumer's state, which is a futex
 *        4    1 while the consumer's progress thread wants to be woken up for this block
 *        8    free for the page's own use
 *      128    a {@link SharedBitSet} of the sources that have new work
 * </pre>
 *
 * <p>No wake-up is lost, by Dekker's pattern. The consumer sets its state, fences, and then checks for pending sources.
 * A producer sets its bit, which fences, and then reads the state. So at least one of them sees the other's store.
 */
public final class DoorbellBlock {
    public static final long BYTES = 1024;

    /** The offset of the 32-bit word that a page may use for itself. */
    public static final long SPARE_WORD = 8;

    public static final int AWAKE = 0;
    public static final int ASLEEP = 1;

    private static final long ASYNC_PROGRESS = 4;
    private static final long PENDING = 128;

    private DoorbellBlock() {}

    public static int state(long block) {
        return RawMemory.getIntAcquire(block);
    }

    /** Sets the consumer's state, with a full fence after the store. */
    public static void setState(long block, int state) {
        RawMemory.putIntRelease(block, state);
        VarHandle.fullFence();
    }

    /** Sets the consumer's state to {@link #AWAKE}, which needs no fence. */
    public static void setAwake(long block) {
        RawMemory.putIntRelease(block, AWAKE);
    }

    /** Wakes up the consumer if it is {@link #ASLEEP}, and tells whether it was. */
    public static boolean wakeIfAsleep(long block) {
        boolean asleep = state(block) == ASLEEP && RawMemory.compareAndSetInt(block, ASLEEP, AWAKE);
        if (asleep) {
            Futex.wake(block);
        }
        return asleep;
    }

    public static boolean wantsAsyncProgress(long block) {
        return RawMemory.getIntAcquire(block + ASYNC_PROGRESS) != 0;
    }

    /** Stores the flag with no fence after it. */
    public static void requestAsyncProgress(long block, boolean wanted) {
        RawMemory.putIntRelease(block + ASYNC_PROGRESS, wanted ? 1 : 0);
    }

    /** Records that a source has new work. This is a full fence. */
    public static void setPending(long block, int source) {
        SharedBitSet.set(block + PENDING, source);
    }

    public static boolean hasPending(long block) {
        return SharedBitSet.any(block + PENDING);
    }

    /** Clears the pending sources, and passes the number of each to the handler, modulo {@link SharedBitSet#COUNT}. */
    public static void drainPending(long block, IntConsumer handler) {
        SharedBitSet.drain(block + PENDING, handler);
    }
}
