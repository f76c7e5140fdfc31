package org.jdapl.messaging;

/** Limits the frames in the reorder buffers of all sessions. A frame beyond the limit is dropped and retransmitted. */
final class ReorderQuota {
    private static final int MAX_FRAMES = 1024;

    private int frames;

    /** Blocked sessions get only half of the quota, which leaves room for the sessions that can make progress. */
    boolean tryAcquire(boolean sessionIsBlocked) {
        if (frames >= (sessionIsBlocked ? MAX_FRAMES / 2 : MAX_FRAMES)) {
            return false;
        }
        frames++;
        return true;
    }

    void release(int count) {
        frames -= count;
    }
}
