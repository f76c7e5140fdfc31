package org.jdapl.internal.scif.memory;

import java.nio.ByteBuffer;
import org.jdapl.internal.common.buffer.FaultTolerantCopy;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.SpinLock;
import org.jdapl.internal.scif.shm.Ring;

/** Carries out atomic operations on the words of one adapter's regions. */
public final class AtomicExecutor {
    private final SpinLock lock = new SpinLock();
    private final FaultTolerantCopy guard = new FaultTolerantCopy();
    private final ByteBuffer copy = RawMemory.allocateDirect(2 * Long.BYTES).alignedSlice(Long.BYTES);
    private final long copyAddress = RawMemory.addressOf(copy);

    /** Changes an aligned word of memory that cannot fault, and returns its old value. */
    public static long apply(int kind, long word, long operand, long replacement) {
        while (true) {
            long old = RawMemory.getLongAcquire(word);
            if (kind == Ring.COMPARE_AND_SWAP && old != operand) {
                return old;
            }
            if (RawMemory.compareAndSetLong(word, old, kind == Ring.COMPARE_AND_SWAP ? replacement : old + operand)) {
                return old;
            }
        }
    }

    /**
     * Changes a word of a region, and stores its old value at the result address. Returns false if the region's memory
     * faulted.
     */
    public boolean serve(int kind, ScifRegion region, long word, long operand, long replacement, long result) {
        if (!region.mayFault()) {
            RawMemory.putLong(result, apply(kind, word, operand, replacement));
            return true;
        }
        // The JVM does not survive a fault in a compare-and-set. No peer maps memory that may fault, so a lock is
        // enough.
        lock.lock();
        try {
            if (!guard.copy(word, copyAddress, Long.BYTES)) {
                return false;
            }
            long old = apply(kind, copyAddress, operand, replacement);
            RawMemory.putLong(result, old);
            return old == RawMemory.getLong(copyAddress) || guard.copy(copyAddress, word, Long.BYTES);
        } finally {
            lock.unlock();
        }
    }
}
