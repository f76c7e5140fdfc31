package org.jdapl.internal.common.core.event;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jdapl.internal.common.concurrent.RingMath;

/**
 * A ring of reused events, which grows rather than lose an event. It is not thread-safe. Its users, {@link DatEvd} and
 * {@link EvdWaiter}, assert that they hold the queue lock.
 */
final class EventQueue {
    private static final int MAX_INITIAL_SLOTS = 4096;

    /** Events that were still lent when their slot was needed. There are no more than handlers have run at once. */
    private final List<MutableEvent> spares = new ArrayList<>(0);

    private MutableEvent[] slots;
    private int head;
    private int size;

    /** The number of queued events up to and including the last one that ends a wait. */
    private int wakingEnd;

    private long appended;

    EventQueue(int expected) {
        slots = new MutableEvent[RingMath.sizeFor(Math.min(expected, MAX_INITIAL_SLOTS))];
        Arrays.setAll(slots, slot -> new MutableEvent());
    }

    int size() {
        return size;
    }

    long appended() {
        return appended;
    }

    /** Tells whether any queued event ends a wait. */
    boolean wakes() {
        return wakingEnd > 0;
    }

    void makeAllWake() {
        wakingEnd = size;
    }

    /** Appends a slot for the caller to fill. */
    MutableEvent append(boolean wakes) {
        if (size == slots.length) {
            grow();
        }
        appended++;
        if (wakes) {
            wakingEnd = size + 1;
        }
        int index = (head + size++) & (slots.length - 1);
        MutableEvent slot = slots[index];
        return slot.isLent() ? replace(index) : slot;
    }

    /** Removes the first event, which stays valid until the next {@link #append}, or for as long as it is lent. */
    MutableEvent remove() {
        MutableEvent first = slots[head];
        wakingEnd = Math.max(0, wakingEnd - 1);
        // An empty queue starts over, so that a lightly used queue stays in the CPU cache.
        head = --size == 0 && head != 0 ? 0 : (head + 1) & (slots.length - 1);
        return first;
    }

    void forEach(Consumer<MutableEvent> action) {
        for (int i = 0; i < size; i++) {
            action.accept(slots[(head + i) & (slots.length - 1)]);
        }
    }

    private MutableEvent replace(int index) {
        int free = 0;
        while (free < spares.size() && spares.get(free).isLent()) {
            free++;
        }
        if (free == spares.size()) {
            spares.add(new MutableEvent());
        }
        slots[index] = spares.set(free, slots[index]);
        return slots[index];
    }

    private void grow() {
        MutableEvent[] larger = new MutableEvent[2 * size];
        Arrays.setAll(larger, i -> i < size ? slots[(head + i) & (size - 1)] : new MutableEvent());
        slots = larger;
        head = 0;
    }
}
