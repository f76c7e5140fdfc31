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
    static final int STEPS_BEFORE_HASTE = 64;

    private static final int HASTY = 8;

    private final long own;
    private final long peers;

    /** The steps since a token was last found, up to the number that makes this end hasty. */
    private int unheardSteps;

    public ChannelDoorbell(long own, long peers) {
        this.own = own;
        this.peers = peers;
    }

    /** Leaves a token, and tells whether the other end is hasty. */
    public boolean arm(long token) {
        RawMemory.putLongRelease(own, token);
        VarHandle.fullFence();
        return RawMemory.getLongAcquire(own + HASTY) != 0;
    }

    /** Follows a step, and tells whether the other end wants to be rung. */
    public boolean stepped() {
        if (unheardSteps < STEPS_BEFORE_HASTE) {
            if (++unheardSteps == STEPS_BEFORE_HASTE) {
                RawMemory.putLong(peers + HASTY, 1);
            }
            VarHandle.fullFence();
        }
        if (RawMemory.getLongAcquire(peers) == 0) {
            return false;
        }
        if (calmDown()) {
            // Taking the token may fail, on the ground that the other end has armed again and seen the step.
            VarHandle.fullFence();
        }
        return true;
    }

    /** Ends any haste, and tells whether the other end may have missed a step and wants to be rung. */
    public boolean settle() {
        return calmDown() && isAsked(peers);
    }

    /** Fences, and tells whether there is a token at an address. */
    public static boolean isAsked(long tokenAddress) {
        VarHandle.fullFence();
        return RawMemory.getLongAcquire(tokenAddress) != 0;
    }

    /** After a step and a fence: takes the token at an address, or returns 0 if there is no need to ring. */
    public static long take(long tokenAddress) {
        long token = RawMemory.getLongAcquire(tokenAddress);
        // If the token has changed, the other end has armed again since the step, and has seen that step itself.
        return token != 0 && RawMemory.compareAndSetLong(tokenAddress, token, 0) ? token : 0;
    }

    private boolean calmDown() {
        boolean hasty = unheardSteps == STEPS_BEFORE_HASTE;
        unheardSteps = 0;
        if (hasty) {
            RawMemory.putLongRelease(peers + HASTY, 0);
        }
        return hasty;
    }
}
