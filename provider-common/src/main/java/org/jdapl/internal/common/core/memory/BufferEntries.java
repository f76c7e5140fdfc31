package org.jdapl.internal.common.core.memory;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The entries of one buffer. Listed ones with the same privileges never overlap. Guarded by the cache's lock. */
final class BufferEntries {
    final ByteBuffer buffer;

    /** How many of its entries count towards the limits. */
    int counted;

    /** In the order of their privileges, and then of their starts. */
    private CacheEntry[] indexed = {};

    private long[] keys = {};
    private int size;

    /** The first of them, which spares a buffer that has only one the arrays' cache misses. */
    private @Nullable CacheEntry first;

    private final Set<CacheEntry> unindexed = new HashSet<>(0);

    BufferEntries(ByteBuffer buffer) {
        this.buffer = buffer;
    }

    /** Returns the listed entry that covers a range, or null. */
    @Nullable
    CacheEntry find(int privileges, int offset, int length) {
        CacheEntry entry = size <= 1 ? first : indexed[Math.max(0, floor(privileges, offset))];
        return entry != null && entry.serves(privileges, offset, length) ? entry : null;
    }

    /** Returns the listed entries that share a byte with a range, in order. */
    List<CacheEntry> overlapping(int privileges, int start, int end) {
        List<CacheEntry> found = new ArrayList<>();
        for (int i = Math.max(0, floor(privileges, start)); i < size && keys[i] < keyOf(privileges, end); i++) {
            if (indexed[i].privileges == privileges && indexed[i].end > start) {
                found.add(indexed[i]);
            }
        }
        return found;
    }

    List<CacheEntry> all() {
        return Stream.concat(Arrays.stream(indexed, 0, size), unindexed.stream())
                .toList();
    }

    boolean isEmpty() {
        return size == 0 && unindexed.isEmpty();
    }

    void add(CacheEntry entry) {
        if (!entry.indexed) {
            unindexed.add(entry);
            return;
        }
        if (size == keys.length) {
            indexed = Arrays.copyOf(indexed, 2 * size + 1);
            keys = Arrays.copyOf(keys, indexed.length);
        }
        int place = floor(entry.privileges, entry.start) + 1;
        move(place, place + 1);
        indexed[place] = entry;
        keys[place] = keyOf(entry.privileges, entry.start);
        first = indexed[0];
    }

    @SuppressWarnings("NullAway") // The array's tail holds no entry, so that closed ones can be collected.
    void remove(CacheEntry entry) {
        if (!entry.indexed) {
            unindexed.remove(entry);
            return;
        }
        int place = floor(entry.privileges, entry.start);
        move(place + 1, place);
        indexed[size] = null;
        first = indexed[0];
    }

    /** Moves the tail of the arrays. */
    private void move(int from, int to) {
        System.arraycopy(indexed, from, indexed, to, size - from);
        System.arraycopy(keys, from, keys, to, size - from);
        size += to - from;
    }

    /** Returns the place of the last entry that starts at or before an offset, or -1. */
    private int floor(int privileges, int offset) {
        long key = keyOf(privileges, offset);
        int place = -1;
        // Its steps do not depend on the comparisons, so no branch is mispredicted.
        for (int step = Integer.highestOneBit(size); step > 0; step >>= 1) {
            int next = Math.min(place + step, size - 1);
            place += (next - place) & (int) ((keys[next] - key - 1) >> (Long.SIZE - 1));
        }
        return place;
    }

    private static long keyOf(int privileges, int offset) {
        return ((long) privileges << Integer.SIZE) + offset;
    }
}
