package org.jdapl.messaging;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the arrays of long messages, and reuses those that the application has recycled. Zeroing a new array in cold
 * memory takes longer than the transfer on {@code scif0}. The references are weak, so the pool keeps no memory from the
 * collector. This class is thread-safe.
 */
final class PayloadPool {
    private static final int SLOTS = 16;
    private static final int SLOW_BYTES = 64 << 10;
    private static final int LATE_BYTES = 4 << 20;

    private final AtomicReferenceArray<@Nullable WeakReference<byte[]>> slots = new AtomicReferenceArray<>(SLOTS);
    private final AtomicInteger evictions = new AtomicInteger();

    /** Returns null if the heap has no room, so that a peer cannot stop this messenger by a large message. */
    static byte @Nullable [] tryAllocate(int length) {
        try {
            return new byte[length];
        } catch (OutOfMemoryError e) {
            return null;
        }
    }

    /** Returns an array of exactly this length with any contents, or null if the heap has no room. */
    byte @Nullable [] take(int length) {
        for (int slot = 0; slot < SLOTS; slot++) {
            WeakReference<byte[]> reference = slots.get(slot);
            byte[] array = reference == null ? null : reference.get();
            if (array != null && array.length == length && slots.compareAndSet(slot, reference, null)) {
                return array;
            }
        }
        return tryAllocate(length);
    }

    /** Tells whether an array is slow to get, and the heap is so empty that getting it will hardly fail. */
    static boolean mayAllocateLater(int length) {
        Runtime heap = Runtime.getRuntime();
        return length >= SLOW_BYTES
                && length <= LATE_BYTES
                && heap.maxMemory() - heap.totalMemory() + heap.freeMemory() > 16L * LATE_BYTES;
    }

    void recycle(byte[] array) {
        WeakReference<byte[]> reference = new WeakReference<>(array);
        for (int slot = 0; slot < SLOTS; slot++) {
            if (slots.compareAndSet(slot, null, reference)) {
                return;
            }
        }
        slots.set(Math.floorMod(evictions.getAndIncrement(), SLOTS), reference);
    }
}
