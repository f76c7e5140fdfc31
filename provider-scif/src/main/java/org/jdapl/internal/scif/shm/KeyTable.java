package org.jdapl.internal.scif.shm;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A table indexed by memory key, for one writer at a time and readers that neither lock nor allocate. The upper 20 bits
 * of a key are its slot, and the lower 12 are the slot's generation. The table ignores the generation, so a reader must
 * compare the whole key.
 */
public final class KeyTable<T> {
    public static final int GENERATION_BITS = 12;
    public static final int SLOTS = 1 << (Integer.SIZE - GENERATION_BITS);

    private volatile AtomicReferenceArray<@Nullable T> slots = new AtomicReferenceArray<>(0);

    public @Nullable T get(int key) {
        AtomicReferenceArray<@Nullable T> current = slots;
        int slot = key >>> GENERATION_BITS;
        return slot < current.length() ? current.get(slot) : null;
    }

    /** Stores a value, and returns the previous value of the slot. */
    public @Nullable T set(int key, @Nullable T value) {
        int slot = key >>> GENERATION_BITS;
        if (slot >= slots.length()) {
            AtomicReferenceArray<@Nullable T> larger = new AtomicReferenceArray<>(Math.min(SLOTS, 2 * slot + 16));
            for (int i = 0; i < slots.length(); i++) {
                larger.set(i, slots.get(i));
            }
            slots = larger;
        }
        return slots.getAndSet(slot, value);
    }

    public List<T> values() {
        AtomicReferenceArray<@Nullable T> current = slots;
        List<T> values = new ArrayList<>();
        for (int i = 0; i < current.length(); i++) {
            T value = current.get(i);
            if (value != null) {
                values.add(value);
            }
        }
        return values;
    }

    /** Empties the table, and returns what it held. */
    public List<T> clear() {
        List<T> values = values();
        slots = new AtomicReferenceArray<>(0);
        return values;
    }
}
