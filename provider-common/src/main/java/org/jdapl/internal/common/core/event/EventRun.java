package org.jdapl.internal.common.core.event;

import org.jdapl.internal.common.device.work.PlainRequest;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jspecify.annotations.Nullable;

/**
 * The successes of consecutive plain requests of one work queue, as the first events of an {@link EventQueue}. They stay
 * in that work queue's slots until they are taken, so a poll queues any number of them by changing a count.
 */
@SuppressWarnings({"ReferenceEquality", "NullAway"}) // A run that is not empty has its source.
final class EventRun {
    private @Nullable EventSource source;
    private @Nullable WorkQueue queue;

    /** An event that describes a success of the source, so that only its cookie and its length need to change. */
    private @Nullable MutableEvent prepared;

    private long next;
    private long end;

    int size() {
        return (int) (end - next);
    }

    boolean isOf(EventSource other) {
        return source == other;
    }

    /** Starts an empty run at a request. */
    void start(EventSource newSource, long first) {
        if (source != newSource) {
            source = newSource;
            queue = newSource.work();
            prepared = null;
        }
        next = first;
        end = first;
    }

    void extend(long first, int count) {
        assert first == end;
        end = first + count;
    }

    /** Describes the first event and removes it. It has not been taken yet. */
    void moveTo(MutableEvent event) {
        source.describePlain(next++, event);
    }

    /** Takes the first event into an event object, which {@link #tryTake} accepts from now on. */
    void take(MutableEvent event) {
        if (!tryTake(event)) {
            moveTo(event);
            queue.countUntakenEvents(-1);
            prepared = event;
        }
    }

    /** Takes the first event, if there is one and this object took the one before. */
    boolean tryTake(MutableEvent event) {
        long number = next;
        if (number == end || event != prepared) {
            return false;
        }
        WorkQueue work = queue;
        PlainRequest request = work.plain(number);
        next = number + 1;
        event.setNextSuccess(request.cookie(), request.length());
        work.countUntakenEvents(-1);
        return true;
    }

    /** Makes the next {@link #tryTake} fail. */
    void interrupt() {
        prepared = null;
    }

    /** Lets go of the source of an empty run. */
    void clear() {
        source = null;
        queue = null;
        prepared = null;
    }
}
