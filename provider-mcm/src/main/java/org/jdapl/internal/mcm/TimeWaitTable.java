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
 * The answers for duplicates of requests that are over. They are dropped by age when the memory is next used, so that an
 * idle adapter needs no timer.
 */
final class TimeWaitTable {
    static final int CAPACITY = 8192;

    private final Map<RequestKey, Entry> oldestFirst = new LinkedHashMap<>();
    private final LongSupplier clock;
    private final long lifeNanos;

    /** A reject, and the id that this side had. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
    record Refusal(CmOp op, int id, byte[] privateData) {
        static final Refusal NO_LISTENER = new Refusal(CmOp.REJ_CM, CmPeer.NO_ID, UdCmMessage.NO_DATA);
    }

    private record Entry(Refusal refusal, long since) {}

    TimeWaitTable(LongSupplier clock, int lifeMillis) {
        this.clock = clock;
        lifeNanos = TimeUnit.MILLISECONDS.toNanos(lifeMillis);
    }

    /** Keeps an answer, or keeps it for longer. */
    void remember(RequestKey key, Refusal refusal) {
        oldestFirst.remove(key);
        oldestFirst.put(key, new Entry(refusal, clock.getAsLong()));
        trim();
    }

    Optional<Refusal> recall(RequestKey key) {
        trim();
        return Optional.ofNullable(oldestFirst.get(key)).map(Entry::refusal);
    }

    private void trim() {
        long now = clock.getAsLong();
        for (Iterator<Entry> entries = oldestFirst.values().iterator(); entries.hasNext(); ) {
            if (now - entries.next().since() < lifeNanos && oldestFirst.size() <= CAPACITY) {
                return;
            }
            entries.remove();
        }
    }
}
