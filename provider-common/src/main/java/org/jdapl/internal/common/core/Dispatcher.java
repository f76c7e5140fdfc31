package org.jdapl.internal.common.core;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.CompletionQueue;
import org.jdapl.internal.common.device.QueueLock;
import org.jspecify.annotations.Nullable;

/** An event dispatcher: a queue of events in front of one of the device's completion queues. */
final class Dispatcher extends Resource implements EventDispatcher {
    final QueueLock lock = new QueueLock();
    final CompletionQueue completions;

    private final Adapter adapter;
    private final int capacity;
    private final boolean closeable;
    private final EventQueue events;
    private final EventView views = new EventView();
    private final Waiter waiter;

    /** Changed with both locks. */
    private @Nullable Notifier notifier;

    Dispatcher(Adapter adapter, int capacity, boolean closeable) {
        super(Kind.EVENT_DISPATCHER, adapter.control);
        this.adapter = adapter;
        this.capacity = capacity;
        this.closeable = closeable;
        events = new EventQueue(closeable ? capacity : 1);
        completions = adapter.device.createCompletionQueue(lock);
        waiter = new Waiter(this, completions, events, adapter.spinNanos);
    }

    @Override
    public InterfaceAdapter adapter() {
        return adapter;
    }

    @Override
    public int capacity() {
        return capacity;
    }

    @Override
    public Optional<Event> poll() {
        lock.lock();
        try {
            requireAvailable();
            return catchUp(1) > 0 ? Optional.of(take().copy()) : Optional.empty();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public int poll(EventHandler handler, int limit) {
        requireUsable(handler, limit);
        EventView view;
        lock.lock();
        try {
            requireAvailable();
            if (catchUp(limit) == 0) {
                return 0;
            }
            view = takeIntoView();
        } finally {
            lock.unlock();
        }
        return deliver(view, handler, limit);
    }

    @Override
    public Optional<Event> await(int threshold, Duration timeout) throws InterruptedException {
        Checks.range("the threshold", threshold, 1, capacity);
        long nanos = Checks.nanos(timeout);
        lock.lock();
        try {
            return awaitEvents(threshold, nanos) ? Optional.of(take().copy()) : Optional.empty();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public int await(EventHandler handler, int limit, Duration timeout) throws InterruptedException {
        requireUsable(handler, limit);
        long nanos = Checks.nanos(timeout);
        EventView view;
        lock.lock();
        try {
            if (!awaitEvents(1, nanos)) {
                return 0;
            }
            view = takeIntoView();
        } finally {
            lock.unlock();
        }
        return deliver(view, handler, limit);
    }

    @Override
    public int size() {
        lock.lock();
        try {
            requireOpen();
            return catchUp(Integer.MAX_VALUE);
        } finally {
            lock.unlock();
        }
    }

    /** Does nothing once closed, so that it can race with a close. */
    @Override
    public void wakeUp() {
        lock.lock();
        try {
            waiter.wakeUp();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        if (closeable) {
            closeNow();
        }
    }

    @Override
    void release() {
        if (notifier != null) {
            notifier.remove(this);
        }
        waiter.evict();
        completions.close();
        // No one can answer these any more.
        List<PendingRequest> unseen = new ArrayList<>();
        lock.run(() -> events.forEach(event -> event.pendingRequest().ifPresent(unseen::add)));
        unseen.forEach(PendingRequest::closeNow);
    }

    /** With the queue lock: appends an event for the caller to fill before it lets go of the lock. */
    EventRecord append() {
        EventRecord slot = events.append();
        waiter.eventQueued();
        if (notifier != null) {
            notifier.signal();
        }
        return slot;
    }

    /** Adds an event unless the dispatcher is at its capacity. */
    boolean offer(EventRecord event) {
        lock.lock();
        try {
            if (events.size() >= capacity) {
                return false;
            }
            append().set(event);
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Tells whether a poll would take an event. */
    boolean hasUnclaimedEvent() {
        lock.lock();
        try {
            return !isClosed() && !waiter.isWaiting() && catchUp(1) > 0;
        } finally {
            lock.unlock();
        }
    }

    /** Has the device queue events promptly though no one polls, or stops that. Calls nest. */
    void watch(boolean on) {
        lock.run(() -> {
            if (!isClosed()) {
                completions.watch(on);
            }
        });
    }

    /** With the control lock. */
    @Nullable
    Notifier notifier() {
        return notifier;
    }

    /** With the control lock. */
    void setNotifier(@Nullable Notifier attached) {
        lock.run(() -> notifier = attached);
    }

    private boolean awaitEvents(int threshold, long nanos) throws InterruptedException {
        requireAvailable();
        try {
            return waiter.await(threshold, nanos);
        } finally {
            if (notifier != null) {
                notifier.signal();
            }
        }
    }

    private int catchUp(int wanted) {
        if (events.size() < wanted) {
            completions.progress();
        }
        return events.size();
    }

    private EventRecord take() {
        EventRecord event = events.remove();
        event.markTaken();
        return event;
    }

    private EventView takeIntoView() {
        EventView view = views.claim();
        view.event.set(take());
        return view;
    }

    /** Events leave the queue one at a time, so a handler that throws or closes this dispatcher loses none. */
    private int deliver(EventView view, EventHandler handler, int limit) {
        try {
            int taken = 0;
            do {
                handler.onEvent(view.event);
                // The size is only a hint without the lock.
            } while (++taken < limit && events.size() > 0 && takeNext(view));
            return taken;
        } finally {
            view.release();
        }
    }

    private boolean takeNext(EventView view) {
        lock.lock();
        try {
            if (events.size() == 0 || waiter.isWaiting()) {
                return false;
            }
            view.event.set(take());
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void requireAvailable() {
        requireOpen();
        if (waiter.isWaiting()) {
            throw new DatException(ReturnType.INVALID_STATE, "another thread is waiting on " + this);
        }
    }

    private static void requireUsable(EventHandler handler, int limit) {
        Objects.requireNonNull(handler, "handler");
        Checks.range("the limit of a poll", limit, 1, Integer.MAX_VALUE);
    }
}
