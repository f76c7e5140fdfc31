package org.jdapl.messaging;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/** The values of a messenger's counters. They change under its lock, so a thread without that may read stale ones. */
@SuppressWarnings("EnumOrdinal")
final class MessengerCounters {
    private final long[] values = new long[MessengerCounter.values().length];

    void add(MessengerCounter counter, long amount) {
        values[counter.ordinal()] += amount;
    }

    long get(MessengerCounter counter) {
        return values[counter.ordinal()];
    }

    Map<MessengerCounter, Long> snapshot() {
        Map<MessengerCounter, Long> counts = new EnumMap<>(MessengerCounter.class);
        for (MessengerCounter counter : MessengerCounter.values()) {
            counts.put(counter, get(counter));
        }
        return Collections.unmodifiableMap(counts);
    }
}
