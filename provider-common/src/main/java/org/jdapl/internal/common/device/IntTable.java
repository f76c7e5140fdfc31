package org.jdapl.internal.common.device;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Values by number, for one writer at a time and readers that neither lock nor allocate. A change copies the table. */
public final class IntTable<T> {
    private volatile Sorted<T> current = new Sorted<>(new int[0], List.of());

    @SuppressWarnings("ArrayRecordComponent") // It is never compared or changed.
    private record Sorted<T>(int[] keys, List<T> values) {}

    public @Nullable T get(int key) {
        Sorted<T> table = current;
        int at = Arrays.binarySearch(table.keys(), key);
        return at < 0 ? null : table.values().get(at);
    }

    /** Returns a snapshot. */
    public List<T> values() {
        return current.values();
    }

    public void put(int key, T value) {
        remove(key);
        int[] old = current.keys();
        int at = -Arrays.binarySearch(old, key) - 1;
        int[] keys = Arrays.copyOf(old, old.length + 1);
        System.arraycopy(old, at, keys, at + 1, old.length - at);
        keys[at] = key;
        List<T> values = new ArrayList<>(current.values());
        values.add(at, value);
        current = new Sorted<>(keys, values);
    }

    public void remove(int key) {
        int[] old = current.keys();
        int at = Arrays.binarySearch(old, key);
        if (at >= 0) {
            int[] keys = Arrays.copyOf(old, old.length - 1);
            System.arraycopy(old, at + 1, keys, at, keys.length - at);
            List<T> values = new ArrayList<>(current.values());
            values.remove(at);
            current = new Sorted<>(keys, values);
        }
    }
}
