package org.jdapl.internal.mcm;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/**
 * Remembers how to answer duplicate REQs of connections that have ended, like TCP's TIME_WAIT state. Entries expire
 * lazily, when the table is next used, so that an idle adapter needs no timer.
 */
final class TimeWaitTable {
    static final int CAPACITY = 8192;

    private final Map<RequestKey, Entry> oldestFirst = new LinkedHashMap<>();
    private final LongSupplier clock;
    private final long lifetimeNanos;

    /** A reject, with the id that this side had in the connection. */
    @SuppressWarnings("ArrayRecordComponent") // Rejects are never compared, and their data is never changed.
    record Reject(CmOp op, int id, byte[] privateData) {
        static final Reject NO_LISTENER = new Reject(CmOp.REJ_CM, CmPeer.NO_ID, UdCmMessage.NO_DATA);
    }

    private record Entry(Reject reject, long since) {}

    TimeWaitTable(LongSupplier clock, int lifetimeMillis) {
        this.clock = clock;
        lifetimeNanos = TimeUnit.MILLISECONDS.toNanos(lifetimeMillis);
    }

    /** Adds an entry, or restarts its lifetime. */
    void put(RequestKey key, Reject reject) {
        oldestFirst.remove(key);
        oldestFirst.put(key, new Entry(reject, clock.getAsLong()));
        trim();
    }

    Optional<Reject> get(RequestKey key) {
        trim();
        return Optional.ofNullable(oldestFirst.get(key)).map(Entry::reject);
    }

    private void trim() {
        long now = clock.getAsLong();
        for (Iterator<Entry> entries = oldestFirst.values().iterator(); entries.hasNext(); ) {
            if (now - entries.next().since() < lifetimeNanos && oldestFirst.size() <= CAPACITY) {
                return;
            }
            entries.remove();
        }
    }
}
