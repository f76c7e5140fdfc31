package org.jdapl.internal.common.core.memory;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jspecify.annotations.Nullable;

/**
 * The cache entries of one buffer. Indexed entries with the same privileges never overlap. The cache's lock
 * guards them.
 */
final class BufferEntries {
    final int capacity;

    /** Null once the cache has let go of the buffer, so that a closed region does not keep it alive. */
    private @Nullable ByteBuffer buffer;

    private final QueueLock lock;

    /** The number of these entries that count towards the cache's limits. */
    int counted;

    /** The indexed entries, sorted by privileges and then by start. */
    private CacheEntry[] indexed = {};

    private long[] keys = {};
    private int size;

    /** The first indexed entry. A buffer with only one entry thus avoids the CPU cache misses on the arrays. */
    private @Nullable CacheEntry first;

    private final Set<CacheEntry> unindexed = new HashSet<>(0);

    BufferEntries(ByteBuffer buffer, QueueLock lock) {
        this.lock = lock;
        this.buffer = buffer;
        capacity = buffer.capacity();
    }

    /** Forgets the buffer, and returns it. */
    ByteBuffer detach() {
        ByteBuffer detached = Objects.requireNonNull(buffer);
        buffer = null;
        return detached;
    }

    /** Returns the indexed entry that covers a range, or null. */
    @Nullable
    CacheEntry find(int privileges, int offset, int length) {
        assert lock.isHeldByCurrentThread();
        CacheEntry entry = size <= 1 ? first : indexed[Math.max(0, floor(privileges, offset))];
        return entry != null && entry.serves(privileges, offset, length) ? entry : null;
    }

    /** Returns the indexed entries that overlap a range, in order. */
    List<CacheEntry> overlapping(int privileges, int start, int end) {
        assert lock.isHeldByCurrentThread();
        List<CacheEntry> found = new ArrayList<>();
        for (int i = Math.max(0, floor(privileges, start)); i < size && keys[i] < keyOf(privileges, end); i++) {
            if (indexed[i].privileges == privileges && indexed[i].end > start) {
                found.add(indexed[i]);
            }
        }
        return found;
    }

    /** Returns the indexed entry that is the cheapest to remove, or null. */
    @Nullable
    CacheEntry last() {
        return size == 0 ? null : indexed[size - 1];
    }

    List<CacheEntry> all() {
        return Stream.concat(Arrays.stream(indexed, 0, size), unindexed.stream())
                .toList();
    }

    boolean isEmpty() {
        return size == 0 && unindexed.isEmpty();
    }

    void add(CacheEntry entry) {
        assert lock.isHeldByCurrentThread();
        if (!entry.indexed) {
            unindexed.add(entry);
            return;
        }
        if (size == keys.length) {
            indexed = Arrays.copyOf(indexed, 2 * size + 1);
            keys = Arrays.copyOf(keys, indexed.length);
        }
        int index = floor(entry.privileges, entry.start) + 1;
        move(index, index + 1);
        indexed[index] = entry;
        keys[index] = keyOf(entry.privileges, entry.start);
        first = indexed[0];
    }

    @SuppressWarnings("NullAway") // The array's tail holds no entry, so that closed entries can be collected.
    void remove(CacheEntry entry) {
        assert lock.isHeldByCurrentThread();
        if (!entry.indexed) {
            unindexed.remove(entry);
            return;
        }
        int index = floor(entry.privileges, entry.start);
        move(index + 1, index);
        indexed[size] = null;
        first = indexed[0];
    }

    /** Moves the tail of the arrays. */
    private void move(int from, int to) {
        System.arraycopy(indexed, from, indexed, to, size - from);
        System.arraycopy(keys, from, keys, to, size - from);
        size += to - from;
    }

    /** Returns the index of the last entry that starts at or before an offset, or -1. */
    private int floor(int privileges, int offset) {
        long key = keyOf(privileges, offset);
        int index = -1;
        // This is a branchless binary search: its steps do not depend on the comparisons, so none is mispredicted.
        for (int step = Integer.highestOneBit(size); step > 0; step >>= 1) {
            int next = Math.min(index + step, size - 1);
            index += (next - index) & (int) ((keys[next] - key - 1) >> (Long.SIZE - 1));
        }
        return index;
    }

    private static long keyOf(int privileges, int offset) {
        return ((long) privileges << Integer.SIZE) + offset;
    }
}
