package org.jdapl.internal.nio.move;

import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What has come of the offers to one server, so that its next connections do not repeat what was not worth the cost. */
final class ServerHistory {
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private @Nullable Reason refusal;
    private long pauseNanos;
    private long pauseEnd;
    private volatile boolean shortLived;

    /** The histories of the servers that were used last. */
    static final class Table {
        private static final int MAX_SERVERS = 4096;

        private final Map<InetSocketAddress, ServerHistory> servers = new LinkedHashMap<>(16, 0.75f, true);

        synchronized ServerHistory of(InetSocketAddress server) {
            ServerHistory history = servers.computeIfAbsent(server, key -> new ServerHistory());
            if (servers.size() > MAX_SERVERS) {
                servers.remove(servers.keySet().iterator().next());
            }
            return history;
        }
    }

    /** Returns why the last offer has failed, or null once the next may be made. */
    synchronized @Nullable Reason recentRefusal() {
        return refusal != null && System.nanoTime() - pauseEnd < 0 ? refusal : null;
    }

    /** The offers that were under way together count as one. */
    synchronized void refused(Reason why) {
        if (recentRefusal() == null) {
            pauseNanos = Math.min(LONGEST_PAUSE_NANOS, Math.max(FIRST_PAUSE_NANOS, 2 * pauseNanos));
            pauseEnd = System.nanoTime() + pauseNanos;
        }
        refusal = why;
    }

    synchronized void accepted() {
        refusal = null;
        pauseNanos = 0;
    }

    /** Tells whether the last connection that made an offer closed before a move could pay. */
    boolean isShortLived() {
        return shortLived;
    }

    void setShortLived(boolean value) {
        shortLived = value;
    }
}
