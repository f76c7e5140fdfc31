package org.jdapl.internal.common.buffer;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of addresses or other numbers, kept as ranges that neither overlap nor touch. It is not thread-safe. */
public final class RangeSet {
    private final NavigableMap<Long, Long> endsByStart = new TreeMap<>();

    /** The addresses from {@code start} up to, but not including, {@code end}. */
    public record Range(long start, long end) {}

    public int rangeCount() {
        return endsByStart.size();
    }

    public boolean contains(long address) {
        Map.Entry<Long, Long> range = endsByStart.floorEntry(address);
        return range != null && address < range.getValue();
    }

    /** Adds a range, and returns it joined with the ranges that it overlaps or touches. */
    public Range add(Range range) {
        long start = range.start();
        long end = range.end();
        for (Map.Entry<Long, Long> other = endsByStart.floorEntry(end);
                other != null && other.getValue() >= start;
                other = endsByStart.floorEntry(end)) {
            endsByStart.remove(other.getKey());
            start = Math.min(start, other.getKey());
            end = Math.max(end, other.getValue());
        }
        endsByStart.put(start, end);
        return new Range(start, end);
    }

    void remove(Range range) {
        Range joined = add(range);
        endsByStart.remove(joined.start());
        if (joined.start() < range.start()) {
            endsByStart.put(joined.start(), range.start());
        }
        if (range.end() < joined.end()) {
            endsByStart.put(range.end(), joined.end());
        }
    }
}
