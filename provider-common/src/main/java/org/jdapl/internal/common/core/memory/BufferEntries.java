package org.jdapl.internal.common.core.memory;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jspecify.annotations.Nullable;

/**
 * The cache entries of one buffer, or of {@link BufferRange#ADDRESS_SPACE}. The cache's lock guards them.
 *
 * <p>Of the indexed entries with the same privileges, none contains another, and only those of the address space may
 * overlap. So they end in the order in which they start, and the last to start before a range reaches the furthest.
 */
final class BufferEntries {
    /** Addresses of user space have at most 56 bits. */
    private static final int PRIVILEGES_SHIFT = 57;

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
    CacheEntry find(int privileges, long offset, int length) {
        assert lock.isHeldByCurrentThread();
        CacheEntry entry = size <= 1 ? first : indexed[Math.max(0, floor(privileges, offset))];
        return entry != null && entry.serves(privileges, offset, length) ? entry : null;
    }

    /** Returns the indexed entries that overlap a range, in order. */
    List<CacheEntry> overlapping(int privileges, long start, long end) {
        assert lock.isHeldByCurrentThread();
        List<CacheEntry> found = new ArrayList<>();
        for (int i = floor(privileges, end - 1);
                i >= 0 && indexed[i].privileges == privileges && indexed[i].end > start;
                i--) {
            found.add(indexed[i]);
        }
        Collections.reverse(found);
        return found;
    }

    /**
     * Returns every entry that overlaps a range, indexed or not, and with any privileges. The last indexed one comes
     * first, because that is the cheapest order in which to remove them.
     */
    List<CacheEntry> allOverlapping(long start, long end) {
        List<CacheEntry> found = new ArrayList<>();
        for (int privileges = 0; privileges < 2 * CacheEntry.READ_ONLY; privileges++) {
            found.addAll(overlapping(privileges, start, end));
        }
        Collections.reverse(found);
        unindexed.stream()
                .filter(entry -> entry.start < end && start < entry.end)
                .forEach(found::add);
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
    private int floor(int privileges, long offset) {
        long key = keyOf(privileges, offset);
        int index = -1;
        // This is a branchless binary search: its steps do not depend on the comparisons, so none is mispredicted.
        for (int step = Integer.highestOneBit(size); step > 0; step >>= 1) {
            int next = Math.min(index + step, size - 1);
            index += (next - index) & (int) ((keys[next] - key - 1) >> (Long.SIZE - 1));
        }
        return index;
    }

    private static long keyOf(int privileges, long offset) {
        return ((long) privileges << PRIVILEGES_SHIFT) + offset;
    }
}
