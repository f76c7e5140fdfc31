package org.jdapl.internal.common.core.event;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The EVDs that a CNO polls. They change under this object's monitor, under which no other lock is taken, and are read
 * without it. A removal moves the last EVD, which a reader may therefore miss, so a reader that finds nothing compares
 * {@link #removals} before and after.
 */
final class PolledDispatchers {
    private volatile @Nullable DatEvd[] dispatchers = new DatEvd[4];
    private volatile int size;
    private volatile int removals;

    int size() {
        return size;
    }

    int removals() {
        return removals;
    }

    /** Returns the EVD at an index below some earlier size, or null if there is none now. */
    @Nullable
    DatEvd get(int index) {
        return dispatchers[index];
    }

    /** Makes room in advance, since {@link #add} is on the data path. */
    synchronized void ensureCapacity(int count) {
        if (count > dispatchers.length) {
            dispatchers = Arrays.copyOf(dispatchers, 2 * count);
        }
    }

    synchronized void add(DatEvd dispatcher) {
        int index = size;
        dispatchers[index] = dispatcher;
        dispatcher.link().index = index;
        size = index + 1;
    }

    @SuppressWarnings({"NullAway", "NonAtomicVolatileUpdate"}) // The last element exists, and the monitor is held.
    synchronized void remove(DatEvd dispatcher) {
        int index = dispatcher.link().index;
        DatEvd last = dispatchers[size - 1];
        dispatchers[index] = last;
        last.link().index = index;
        removals++;
        dispatchers[--size] = null;
    }
}
