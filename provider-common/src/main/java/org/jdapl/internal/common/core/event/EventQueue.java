package org.jdapl.internal.common.core.event;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jdapl.internal.common.concurrent.RingMath;
import org.jspecify.annotations.Nullable;

/**
 * A ring of reused events, which grows rather than lose an event. It is not thread-safe. Its users, {@link DatEvd} and
 * {@link EvdWaiter}, assert that they hold the queue lock.
 *
 * <p>An {@link EventRun} may come before the ring.
 */
final class EventQueue {
    private static final int MAX_INITIAL_SLOTS = 4096;

    /** Events that were still lent when their slot was needed. There are no more than handlers have run at once. */
    private final List<MutableEvent> spares = new ArrayList<>(0);

    private final EventRun run = new EventRun();

    private MutableEvent[] slots;
    private int head;

    private int inRing;

    /** The number of events in the ring up to and including the last one that ends a wait. */
    private int wakingEnd;

    private long appended;

    /** Takes the contents of each event that leaves the run. */
    private MutableEvent runEvent = new MutableEvent();

    EventQueue(int expected) {
        slots = new MutableEvent[RingMath.sizeFor(Math.min(expected, MAX_INITIAL_SLOTS))];
        Arrays.setAll(slots, slot -> new MutableEvent());
    }

    int size() {
        return inRing + run.size();
    }

    EventRun run() {
        return run;
    }

    long appended() {
        return appended;
    }

    /** Tells whether any queued event ends a wait. */
    boolean wakes() {
        return run.size() > 0 || wakingEnd > 0;
    }

    void makeAllWake() {
        wakingEnd = inRing;
    }

    /** Appends a slot for the caller to fill. */
    MutableEvent append(boolean wakes) {
        int before = inRing;
        if (before == slots.length) {
            grow();
        }
        // The slot comes first, since finding it may allocate.
        MutableEvent slot = unlent(head + before);
        appended++;
        inRing++;
        if (wakes) {
            wakingEnd = before + 1;
        }
        return slot;
    }

    /** Appends the successes of some plain requests, if they can start the run or continue it. They end a wait. */
    boolean tryAppendRun(EventSource source, long first, int count) {
        if (inRing > 0) {
            return false;
        }
        if (run.size() == 0) {
            run.start(source, first);
        } else if (!run.isOf(source)) {
            return false;
        }
        run.extend(first, count);
        appended += count;
        return true;
    }

    /** Copies the run into the ring, if it is this source's. */
    void endRun(EventSource source) {
        int count = run.size();
        if (count > 0 && run.isOf(source)) {
            while (inRing + count > slots.length) {
                grow();
            }
            head = (head - count) & (slots.length - 1);
            for (int i = 0; i < count; i++) {
                run.moveTo(unlent(head + i));
            }
            inRing += count;
            wakingEnd += count;
        }
    }

    /** Like {@link #endRun}, for a source that will report no more, and must not be kept reachable. */
    void forget(EventSource source) {
        endRun(source);
        if (run.isOf(source)) {
            run.clear();
            runEvent = new MutableEvent();
        }
    }

    /**
     * Removes the first event and tells its source. The event stays valid until the next change of this queue, or for as
     * long as it is lent.
     */
    MutableEvent remove() {
        if (run.size() == 0) {
            return removeFromRing();
        }
        if (runEvent.isLent()) {
            run.interrupt();
            runEvent = exchange(runEvent);
        }
        run.take(runEvent);
        return runEvent;
    }

    /** Like {@link #remove} and a loan, in the commonest case alone. Returns null in any other. */
    @Nullable
    MutableEvent tryLendFromRun() {
        MutableEvent event = runEvent;
        if (event.isLent() || !run.tryTake(event)) {
            return null;
        }
        event.lend();
        return event;
    }

    /** Visits the events of the ring. */
    void forEach(Consumer<MutableEvent> action) {
        for (int i = 0; i < inRing; i++) {
            action.accept(slots[(head + i) & (slots.length - 1)]);
        }
    }

    private MutableEvent removeFromRing() {
        MutableEvent first = slots[head];
        wakingEnd = Math.max(0, wakingEnd - 1);
        // An empty queue starts over, so that a lightly used queue stays in the CPU cache.
        head = --inRing == 0 && head != 0 ? 0 : (head + 1) & (slots.length - 1);
        first.markTaken();
        return first;
    }

    private MutableEvent unlent(int position) {
        int index = position & (slots.length - 1);
        if (slots[index].isLent()) {
            slots[index] = exchange(slots[index]);
        }
        return slots[index];
    }

    /** Returns a spare event that is not lent, and keeps the lent one in its place. */
    private MutableEvent exchange(MutableEvent lent) {
        int free = 0;
        while (free < spares.size() && spares.get(free).isLent()) {
            free++;
        }
        if (free == spares.size()) {
            spares.add(new MutableEvent());
        }
        return spares.set(free, lent);
    }

    private void grow() {
        MutableEvent[] smaller = slots;
        int first = head;
        MutableEvent[] larger = new MutableEvent[2 * smaller.length];
        Arrays.setAll(
                larger, i -> i < smaller.length ? smaller[(first + i) & (smaller.length - 1)] : new MutableEvent());
        // The ring changes only now, so a full heap leaves it whole.
        slots = larger;
        head = 0;
    }
}
