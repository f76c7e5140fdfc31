package org.jdapl.internal.common.core.base;

import java.util.EnumMap;
import java.util.Map;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Counters;

/** A value for each {@link Counter}. The set is not thread-safe, so its owner must guard it. */
@SuppressWarnings("EnumOrdinal")
public final class CounterSet {
    private static final Counter[] COUNTERS = Counter.values();

    private final long[] values = new long[COUNTERS.length];

    /** An object that keeps counts of its own. */
    public interface Source {
        /** Adds those counts to a sum. The caller holds the control lock. */
        void addCountsTo(CounterSet sum);
    }

    public void add(Counter counter, long amount) {
        values[counter.ordinal()] += amount;
    }

    public void addCountsTo(CounterSet sum) {
        for (int i = 0; i < values.length; i++) {
            sum.values[i] += values[i];
        }
    }

    public Counters snapshot() {
        Map<Counter, Long> counted = new EnumMap<>(Counter.class);
        for (Counter counter : COUNTERS) {
            counted.put(counter, values[counter.ordinal()]);
        }
        return Counters.of(counted);
    }
}
