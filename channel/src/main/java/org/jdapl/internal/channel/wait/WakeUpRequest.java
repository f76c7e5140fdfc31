package org.jdapl.internal.channel.wait;

import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.Futex;

/**
 * The two words in shared memory through which a consumer asks a producer in another process to wake it up. They lie in
 * the producer's region. Either process can write them at will, so they are only hints.
 *
 * <pre>
 * 0  the kinds of wake-up that the consumer wants, or 0; also a futex
 * 4  1 while the producer elides its fence
 * </pre>
 *
 * <p>No wake-up is lost, by Dekker's pattern: the consumer stores its request, fences and looks for work, while the
 * producer publishes work, fences and looks for a request. That fence would cost a stream a cache miss for each message, so
 * a producer that has long seen no request leaves it out. A consumer that is told so by {@link #arm} looks again after
 * {@link #SETTLE_NANOS}, by when every store has long left the producer's CPU.
 */
@SuppressWarnings("ReachabilityFenceUsage") // No access to the memory follows an exception.
public final class WakeUpRequest {
    public static final int BYTES = 8;

    /** A thread sleeps on the word itself. */
    public static final int FUTEX = 1;

    /** The consumer wants a message on the connection. */
    public static final int DOORBELL = 2;

    /** The consumer wants a doorbell, and would hear one sooner that comes by a way outside the connection. */
    public static final int OUTSIDE_DOORBELL = 4;

    public static final long SETTLE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** The publishes in a row that find no request, after which the fence is left out. */
    public static final int PUBLISHES_BEFORE_ELISION = 64;

    private static final int FENCE_ELIDED = 4;

    /** What a store takes to leave a CPU in all but rare cases. */
    private static final long USUAL_SETTLE_NANOS = 2000;

    /** A peer that keeps changing the word must not hold a thread of this process. */
    private static final int MAX_ATTEMPTS = 64;

    private final ByteBuffer memory;
    private final long address;

    /** Only the producer uses this. */
    private int unrequestedPublishes;

    public WakeUpRequest(ByteBuffer memory, long address) {
        this.memory = memory;
        this.address = address;
    }

    /** Stores the consumer's request, and tells whether the consumer must look for work again after a while. */
    public boolean arm(int kind) {
        update(~0, kind);
        boolean elided = RawMemory.getIntAcquire(address + FENCE_ELIDED) != 0;
        Reference.reachabilityFence(memory);
        return elided;
    }

    /** Waits for as long as a publish without a fence usually takes to become visible. */
    public static void spinForElidedFence() {
        for (long start = System.nanoTime(); System.nanoTime() - start < USUAL_SETTLE_NANOS; ) {
            Thread.onSpinWait();
        }
    }

    /** Must follow each publish of a stream. Tells whether the producer must call {@link #take}. */
    public boolean published() {
        if (unrequestedPublishes < PUBLISHES_BEFORE_ELISION) {
            if (++unrequestedPublishes == PUBLISHES_BEFORE_ELISION) {
                RawMemory.putInt(address + FENCE_ELIDED, 1);
            }
            VarHandle.fullFence();
        }
        boolean requested = RawMemory.getIntAcquire(address) != 0;
        Reference.reachabilityFence(memory);
        return requested;
    }

    /** Fences, and takes any request. It wakes up a thread on the futex itself, and returns the kinds of doorbell that are due. */
    public int take() {
        VarHandle.fullFence();
        if (RawMemory.getIntAcquire(address) == 0) {
            return 0;
        }
        unrequestedPublishes = 0;
        RawMemory.putIntRelease(address + FENCE_ELIDED, 0);
        int kinds = update(0, 0);
        if ((kinds & FUTEX) != 0) {
            Futex.wake(address);
        }
        Reference.reachabilityFence(memory);
        return kinds & (DOORBELL | OUTSIDE_DOORBELL);
    }

    /** Sleeps for at most the given time, unless the request for {@link #FUTEX} has been taken. */
    void sleep(Futex futex, long nanos) {
        int kinds = RawMemory.getIntAcquire(address);
        if ((kinds & FUTEX) != 0) {
            futex.await(address, kinds, nanos);
        }
        Reference.reachabilityFence(memory);
    }

    /** Ends a {@link #sleep} from the consumer's own process. */
    void endSleep() {
        update(~FUTEX, 0);
        Futex.wake(address);
        Reference.reachabilityFence(memory);
    }

    /** Changes the request with a full fence, and returns its old value. */
    private int update(int kept, int added) {
        int old;
        int attempts = 0;
        do {
            old = RawMemory.getIntAcquire(address);
        } while (!RawMemory.compareAndSetInt(address, old, (old & kept) | added) && ++attempts < MAX_ATTEMPTS);
        return old;
    }
}
