package org.jdapl.internal.openib.queue;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One {@code ibv_cq}, and the entries that work queues have reserved in it. The queue lock guards the reservations.
 */
final class HardwareCq {
    final long cq;
    final int entries;

    /**
     * Whether this CQ is armed for solicited completions only. A work completion does not say whether it was solicited,
     * so the work queues that need to know share a CQ whose events mean exactly that.
     */
    final boolean solicitedOnly;

    /** How many receive queues use each SRQ. They share one reservation of the SRQ's size. */
    private final Map<VerbsSrq, Integer> srqUsers = new HashMap<>();

    /** For a solicited-only CQ, true from a request for notification until its event has been taken. */
    boolean armed;

    private int reserved;

    HardwareCq(long cq, int entries, boolean solicitedOnly) {
        this.cq = cq;
        this.entries = entries;
        this.solicitedOnly = solicitedOnly;
    }

    int reserved() {
        return reserved;
    }

    boolean hasRoom(int needed, @Nullable VerbsSrq srq) {
        return srqUsers.containsKey(srq) || entries - reserved >= needed;
    }

    void reserve(int needed, @Nullable VerbsSrq srq) {
        if (srq == null || srqUsers.merge(srq, 1, Integer::sum) == 1) {
            reserved += needed;
        }
    }

    void release(int needed, @Nullable VerbsSrq srq) {
        if (srq == null || srqUsers.merge(srq, -1, Integer::sum) == 0) {
            srqUsers.remove(srq);
            reserved -= needed;
        }
    }
}
