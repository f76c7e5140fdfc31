package org.jdapl.internal.openib.queue;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One {@code ibv_cq}, and the room that sides have reserved in it. Changed with both locks. */
final class HardwareCq {
    final long cq;
    final int entries;

    /** A completion does not say whether it was solicited, so those who care get a queue whose events say that. */
    final boolean solicitedOnly;

    /** How many sides draw on each shared queue. All of them together need its room once. */
    private final Map<VerbsSrq, Integer> sharers = new HashMap<>();

    private int reserved;

    HardwareCq(long cq, int entries, boolean solicitedOnly) {
        this.cq = cq;
        this.entries = entries;
        this.solicitedOnly = solicitedOnly;
    }

    int reserved() {
        return reserved;
    }

    boolean hasRoom(int needed, @Nullable VerbsSrq shared) {
        return sharers.containsKey(shared) || entries - reserved >= needed;
    }

    void reserve(int needed, @Nullable VerbsSrq shared) {
        if (shared == null || sharers.merge(shared, 1, Integer::sum) == 1) {
            reserved += needed;
        }
    }

    void release(int needed, @Nullable VerbsSrq shared) {
        if (shared == null || sharers.merge(shared, -1, Integer::sum) == 0) {
            sharers.remove(shared);
            reserved -= needed;
        }
    }
}
