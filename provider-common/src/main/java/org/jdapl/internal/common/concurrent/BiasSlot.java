package org.jdapl.internal.common.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.common.os.VarHandles;
import org.jspecify.annotations.Nullable;

/**
 * The words through which one thread holds a {@link QueueLock} that is biased to it. A slot keeps its owner while that
 * thread lives, because the owner may still write to it after a revocation.
 */
class BiasSlot {
    private static final VarHandle HELD = VarHandles.handle(MethodHandles.lookup(), "held", boolean.class);

    final @Nullable BiasSlot next;

    /** Changes only under the lock's spin lock. */
    @Nullable
    Thread owner;

    /** The owner while the lock is biased to it, and otherwise null. */
    volatile @Nullable Thread biasedTo;

    boolean held;

    BiasSlot(@Nullable BiasSlot next) {
        this.next = next;
    }

    final boolean tryHold() {
        Thread current = Thread.currentThread();
        if (biasedTo != current) {
            return false;
        }
        // The store is opaque so that the compiler keeps it ahead of the load. The membarrier does that for the CPU.
        HELD.setOpaque(this, true);
        if (biasedTo == current) {
            return true;
        }
        release();
        return false;
    }

    final void release() {
        HELD.setRelease(this, false);
    }

    /** Ends the bias, and waits until the owner has released the slot. */
    final void revoke() {
        biasedTo = null;
        Membarrier.run();
        for (long attempt = 0; (boolean) HELD.getAcquire(this); attempt++) {
            // A virtual thread only spins. If it parked, it would lose its carrier while it has the spin lock.
            SpinLock.pause(Threads.isCurrentVirtual() ? 0 : attempt);
        }
    }
}
