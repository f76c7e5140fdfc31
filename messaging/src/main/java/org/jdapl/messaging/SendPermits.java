package org.jdapl.messaging;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts the sends under way by their peer's name, so that a slow peer holds up only its own. Thread-safe. */
final class SendPermits {
    private final int most;
    private final Map<String, Integer> taken = new ConcurrentHashMap<>();

    SendPermits(int most) {
        this.most = most;
    }

    boolean tryTake(String peer) {
        if (taken.merge(peer, 1, Integer::sum) <= most) {
            return true;
        }
        giveBack(peer);
        return false;
    }

    void giveBack(String peer) {
        taken.computeIfPresent(peer, (unused, count) -> count == 1 ? null : count - 1);
    }
}
