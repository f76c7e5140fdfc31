package org.jdapl.internal.scif.shm;

import java.lang.invoke.VarHandle;
import org.jdapl.internal.common.buffer.RawMemory;

/**
 * One lane's half of the way in which the two ends of a channel wake each other. Each end has two words:
 *
 * <pre>
 * 0  its token, while it wants to be rung
 * 8  1 while the other end is hasty
 * </pre>
 *
 * An end that stops looking leaves its token, fences, and looks once more. One that has taken a step fences, and rings if it
 * finds a token. So either the step or the token is seen.
 *
 * <p>That fence would cost a stream a cache miss for each message. So an end that has long found no token says that it is
 * hasty, and leaves the fence out. It makes up for it when it stops looking itself, so still no step is lost; and the other
 * end gives a hasty one's stores a moment to arrive, so that in practice none is late either.
 */
public final class ChannelDoorbell {
    static final int BYTES = 16;
    static final int PUBLISHES_BEFORE_ELISION = 64;

    private static final int FENCE_ELIDED = 8;

    private final long local;
    private final long remote;

    /** The steps since a token was last found, up to the number that makes this end hasty. */
    private int unrequestedPublishes;

    public ChannelDoorbell(long own, long peers) {
        this.local = own;
        this.remote = peers;
    }

    /** Leaves a token, and tells whether the other end is hasty. */
    public boolean arm(long token) {
        RawMemory.putLongRelease(local, token);
        VarHandle.fullFence();
        return RawMemory.getLongAcquire(local + FENCE_ELIDED) != 0;
    }

    /** Follows a step, and tells whether the other end wants to be rung. */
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
            // Taking the token may fail, on the ground that the other end has armed again and seen the step.
            VarHandle.fullFence();
        }
        return true;
    }

    /** Ends any haste, and tells whether the other end may have missed a step and wants to be rung. */
    public boolean flush() {
        return resumeFencing() && isWakeUpRequested(remote);
    }

    /** Fences, and tells whether there is a token at an address. */
    public static boolean isWakeUpRequested(long tokenAddress) {
        VarHandle.fullFence();
        return RawMemory.getLongAcquire(tokenAddress) != 0;
    }

    /** After a step and a fence: takes the token at an address, or returns 0 if there is no need to ring. */
    public static long takeWakeUpRequest(long tokenAddress) {
        long token = RawMemory.getLongAcquire(tokenAddress);
        // If the token has changed, the other end has armed again since the step, and has seen that step itself.
        return token != 0 && RawMemory.compareAndSetLong(tokenAddress, token, 0) ? token : 0;
    }

    private boolean resumeFencing() {
        boolean hasty = unrequestedPublishes == PUBLISHES_BEFORE_ELISION;
        unrequestedPublishes = 0;
        if (hasty) {
            RawMemory.putLongRelease(remote + FENCE_ELIDED, 0);
        }
        return hasty;
    }
}
