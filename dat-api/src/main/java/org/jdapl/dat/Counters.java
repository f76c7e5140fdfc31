package org.jdapl.dat;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An immutable snapshot of an object's {@linkplain Counter counters} ({@code dat_ib_query_counters}). */
public final class Counters {
    private final Map<Counter, Long> values = new EnumMap<>(Counter.class);

    private Counters(Map<Counter, Long> counted) {
        for (Counter counter : Counter.values()) {
            values.put(counter, counted.getOrDefault(counter, 0L));
        }
    }

    /** Builds a snapshot. This method is meant for providers. A counter that is missing from the map is 0. */
    public static Counters of(Map<Counter, Long> values) {
        return new Counters(values);
    }

    /** Returns the value of a counter, which is 0 if the object does not keep that counter. */
    public long get(Counter counter) {
        return values.getOrDefault(Objects.requireNonNull(counter, "counter"), 0L);
    }

    /**
     * Returns the difference between this snapshot and an earlier snapshot. Use this method where a C program would
     * reset the counters. Unlike a reset, it does not affect other readers.
     */
    public Counters since(Counters earlier) {
        Counters difference = new Counters(values);
        difference.values.replaceAll((counter, value) -> value - earlier.get(counter));
        return difference;
    }

    /** Returns every count, in the order of {@link Counter}. */
    public Map<Counter, Long> asMap() {
        return Collections.unmodifiableMap(values);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Counters that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    /** Lists the counts that are not 0 ({@code dat_ib_print_counters}). */
    @Override
    public String toString() {
        Map<Counter, Long> shown = new EnumMap<>(values);
        shown.values().removeIf(value -> value == 0);
        return shown.toString();
    }
}
