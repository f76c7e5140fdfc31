package org.jdapl.messaging;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Counts the pending sends for each peer name, so that a slow peer delays only its own sends. This class is
 * thread-safe.
 */
final class SendPermits {
    private static final int MIN_SWEEP_SIZE = 1024;

    /** The value of a count that has left the map. */
    private static final int RETIRED = -1;

    private final int limit;
    private final Map<String, AtomicInteger> counts = new ConcurrentHashMap<>();

    /** A count of 0 stays for the next send. Such counts are removed whenever the map has doubled. */
    private final AtomicInteger sweepSize = new AtomicInteger(MIN_SWEEP_SIZE);

    SendPermits(int limit) {
        this.limit = limit;
    }

    /** Returns the count, which the send decrements when it ends, or null if the peer has reached the limit. */
    @Nullable
    AtomicInteger tryAcquire(String peer) {
        while (true) {
            AtomicInteger count = counts.get(peer);
            if (count == null) {
                sweepIfDue();
                count = counts.computeIfAbsent(peer, unused -> new AtomicInteger());
            }
            int taken = count.get();
            if (taken >= limit) {
                return null;
            } else if (taken == RETIRED) {
                counts.remove(peer, count);
            } else if (count.compareAndSet(taken, taken + 1)) {
                return count;
            }
        }
    }

    int pending(String peer) {
        AtomicInteger count = counts.get(peer);
        return count == null ? 0 : Math.max(0, count.get());
    }

    private void sweepIfDue() {
        int due = sweepSize.get();
        if (counts.size() >= due && sweepSize.compareAndSet(due, 2 * due)) {
            counts.values().removeIf(count -> count.compareAndSet(0, RETIRED));
            sweepSize.set(Math.max(MIN_SWEEP_SIZE, 2 * counts.size()));
        }
    }
}
