package org.jdapl.messaging;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Counts the pending sends for each peer name, so that a slow peer delays only its own sends. This class is
 * thread-safe.
 */
final class SendPermits {
    private final int limit;
    private final Map<String, Integer> taken = new ConcurrentHashMap<>();

    SendPermits(int limit) {
        this.limit = limit;
    }

    boolean tryAcquire(String peer) {
        if (taken.merge(peer, 1, Integer::sum) <= limit) {
            return true;
        }
        release(peer);
        return false;
    }

    void release(String peer) {
        taken.computeIfPresent(peer, (unused, count) -> count == 1 ? null : count - 1);
    }
}
