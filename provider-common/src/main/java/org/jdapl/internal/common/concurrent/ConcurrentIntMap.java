package org.jdapl.internal.common.concurrent;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A hash map with {@code int} keys, for one writer at a time and for readers that neither lock nor allocate. Its chains
 * are copied on write.
 */
public final class ConcurrentIntMap<T> {
    private static final int GOLDEN_RATIO = 0x9e37_79b9;

    private volatile AtomicReferenceArray<@Nullable Entry<T>> chains = new AtomicReferenceArray<>(2);
    private int size;

    private record Entry<T>(int key, T value, @Nullable Entry<T> next) {}

    public @Nullable T get(int key) {
        AtomicReferenceArray<@Nullable Entry<T>> table = chains;
        for (Entry<T> entry = table.get(bucketOf(key, table)); entry != null; entry = entry.next()) {
            if (entry.key() == key) {
                return entry.value();
            }
        }
        return null;
    }

    /** Returns a snapshot, in no order. */
    public List<T> values() {
        return entries().stream().map(Entry::value).toList();
    }

    public void put(int key, T value) {
        int bucket = bucketOf(key, chains);
        if (get(key) != null) {
            // The entry is replaced in one store, so that no reader misses the key.
            chains.set(bucket, new Entry<>(key, value, without(key, chains.get(bucket))));
            return;
        }
        if (++size > chains.length()) {
            AtomicReferenceArray<@Nullable Entry<T>> larger = new AtomicReferenceArray<>(2 * chains.length());
            entries().forEach(entry -> prepend(larger, entry.key(), entry.value()));
            chains = larger;
        }
        prepend(chains, key, value);
    }

    public void remove(int key) {
        if (get(key) != null) {
            int bucket = bucketOf(key, chains);
            chains.set(bucket, without(key, chains.get(bucket)));
            size--;
        }
    }

    private @Nullable Entry<T> without(int key, @Nullable Entry<T> chain) {
        Entry<T> rest = null;
        for (Entry<T> entry = chain; entry != null; entry = entry.next()) {
            if (entry.key() != key) {
                rest = new Entry<>(entry.key(), entry.value(), rest);
            }
        }
        return rest;
    }

    private List<Entry<T>> entries() {
        AtomicReferenceArray<@Nullable Entry<T>> table = chains;
        List<Entry<T>> all = new ArrayList<>();
        for (int bucket = 0; bucket < table.length(); bucket++) {
            for (Entry<T> entry = table.get(bucket); entry != null; entry = entry.next()) {
                all.add(entry);
            }
        }
        return all;
    }

    private void prepend(AtomicReferenceArray<@Nullable Entry<T>> table, int key, T value) {
        int bucket = bucketOf(key, table);
        table.set(bucket, new Entry<>(key, value, table.get(bucket)));
    }

    private static int bucketOf(int key, AtomicReferenceArray<?> table) {
        return (key * GOLDEN_RATIO) >>> Integer.numberOfLeadingZeros(table.length() - 1);
    }
}
