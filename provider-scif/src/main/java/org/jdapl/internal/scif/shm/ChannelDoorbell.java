package org.jdapl.internal.scif.shm;

import java.lang.invoke.VarHandle;
import org.jdapl.internal.common.buffer.RawMemory;

/**
 * One end's half of the protocol by which the two ends of a channel wake each other up. Each end has two words:
 *
 * <pre>
 * 0  this end's wake-up request, or 0
 * 8  1 while the other end elides its fence
 * </pre>
 *
 * <p>No wake-up is lost, by Dekker's pattern. An end that stops polling stores its wake-up request, fences, and checks
 * the ring once more. An end that publishes something fences, and rings the doorbell if it finds a request. So at least
 * one of them sees the other's store.
 *
 * <p>Fence elision. The producer's fence would cost a stream one cache miss for each message. So after 64 publishes in
 * a row with no wake-up request, the producer sets {@code FENCE_ELIDED} and stops fencing. It fences and checks again
 * before it goes idle, so a wake-up can be late but never lost. A consumer that sees the flag spins for a moment before
 * its last check, which in practice avoids the delay.
 */
public final class ChannelDoorbell {
    static final int BYTES = 16;
    static final int PUBLISHES_BEFORE_ELISION = 64;

    private static final int FENCE_ELIDED = 8;

    private final long local;
    private final long remote;

    /** The publishes since a wake-up request was last found, up to the number at which the fence is elided. */
    private int unrequestedPublishes;

    public ChannelDoorbell(long own, long peers) {
        this.local = own;
        this.remote = peers;
    }

    /** Stores a wake-up request, and tells whether the other end is eliding its fence. */
    public boolean arm(long request) {
        RawMemory.putLongRelease(local, request);
        VarHandle.fullFence();
        return RawMemory.getLongAcquire(local + FENCE_ELIDED) != 0;
    }

    /** Must follow each publish. Tells whether the other end has requested a wake-up. */
    public boolean published() {
        if (unrequestedPublishes < PUBLISHES_BEFORE_ELISION) {
            if (++unrequestedPublishes == PUBLISHES_BEFORE_ELISION) {
                RawMemory.putLong(remote + FENCE_ELIDED, 1);
            }
            VarHandle.fullFence();
        }
        if (RawMemory.getLongAcquire(remote) == 0) {
            return false;
        }
        if (resumeFencing()) {
            // takeWakeUpRequest assumes that an end which arms again sees the publish, and that needs the fence.
            VarHandle.fullFence();
        }
        return true;
    }

    /** Resumes fencing, and tells whether the other end may have missed a publish and needs a wake-up. */
    public boolean flush() {
        return resumeFencing() && isWakeUpRequested(remote);
    }

    /** Fences, and tells whether there is a wake-up request at an address. */
    public static boolean isWakeUpRequested(long requestAddress) {
        VarHandle.fullFence();
        return RawMemory.getLongAcquire(requestAddress) != 0;
    }

    /**
     * Takes the wake-up request at an address, or returns 0 if there is no need to ring. The caller has published and
     * then fenced.
     */
    public static long takeWakeUpRequest(long requestAddress) {
        long request = RawMemory.getLongAcquire(requestAddress);
        // If the request has changed, the other end has armed again since the publish, and has seen that publish.
        return request != 0 && RawMemory.compareAndSetLong(requestAddress, request, 0) ? request : 0;
    }

    /** Tells whether the fence was being elided. */
    private boolean resumeFencing() {
        boolean elided = unrequestedPublishes == PUBLISHES_BEFORE_ELISION;
        unrequestedPublishes = 0;
        if (elided) {
            RawMemory.putLongRelease(remote + FENCE_ELIDED, 0);
        }
        return elided;
    }
}
