package org.jdapl.internal.common.core.event;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Counters;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.DatIa;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.endpoint.DatCr;
import org.jdapl.internal.common.core.queue.CompletingQueue;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jspecify.annotations.Nullable;

/** An event dispatcher: a queue of events in front of one of the device's completion queues. */
public final class DatEvd extends Resource implements EventDispatcher {
    public final QueueLock lock = new QueueLock();
    public final CompletionQueue completionQueue;

    private final DatIa adapter;

    private final boolean closeable;
    private final EventQueue events;

    private final EvdWaiter waiter;

    /** The work queues that report here, and the counts of those that did. Guarded by the control lock. */
    private final Set<CompletingQueue> sources = new HashSet<>();

    private final CounterSet counters = new CounterSet();

    // Changed with the queue lock
    private volatile int capacity;
    private volatile boolean waitable = true;
    private volatile boolean enabled = true;
    private int unsignalledSources;

    /** Changed with both locks. */
    private @Nullable DatCno cno;

    public DatEvd(DatIa adapter, int capacity, boolean closeable) {
        super(Kind.EVENT_DISPATCHER, adapter.control);
        this.adapter = adapter;
        this.capacity = capacity;
        this.closeable = closeable;
        events = new EventQueue(closeable ? capacity : 1);
        completionQueue = adapter.device.createCompletionQueue(lock);
        waiter = new EvdWaiter(this, completionQueue, events, adapter.spinNanos);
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
            return progress(1) > 0 ? Optional.of(take().copy()) : Optional.empty();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public int poll(EventHandler handler, int limit) {
        requireUsable(handler, limit);
        MutableEvent first;
        lock.lock();
        try {
            requireAvailable();
            if (progress(limit) == 0) {
                return 0;
            }
            first = lend();
        } finally {
            lock.unlock();
        }
        return deliver(first, handler, limit);
    }

    @Override
    public Optional<Event> await(int threshold, Duration timeout) throws InterruptedException {
        long nanos = Checks.nanos(timeout);
        lock.lock();
        try {
            Checks.range("the threshold", threshold, 1, capacity);
            if (threshold > 1 && unsignalledSources > 0) {
                throw new DatException(
                        ReturnType.INVALID_STATE,
                        "the threshold must be 1, since an endpoint of " + this
                                + " has the option unsignalled or solicitedWait");
            }
            return awaitEvents(threshold, nanos) ? Optional.of(take().copy()) : Optional.empty();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public int await(EventHandler handler, int limit, Duration timeout) throws InterruptedException {
        requireUsable(handler, limit);
        long nanos = Checks.nanos(timeout);
        MutableEvent first;
        lock.lock();
        try {
            if (!awaitEvents(1, nanos)) {
                return 0;
            }
            first = lend();
        } finally {
            lock.unlock();
        }
        return deliver(first, handler, limit);
    }

    @Override
    public int size() {
        lock.lock();
        try {
            requireOpen();
            return progress(Integer.MAX_VALUE);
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
    public boolean tryPostSoftwareEvent(long cookie) {
        lock.lock();
        try {
            requireOpen();
            if (progress(capacity) >= capacity) {
                return false;
            }
            append(true).setSoftware(cookie);
            return true;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void resize(int newCapacity) {
        lock.run(() -> {
            requireAvailable();
            adapter.checkCapacity(newCapacity);
            if (newCapacity < capacity && progress(Integer.MAX_VALUE) > newCapacity) {
                throw new DatException(
                        ReturnType.INVALID_STATE,
                        this + " cannot shrink to " + newCapacity + " while it holds " + events.size() + " events");
            }
            capacity = newCapacity;
        });
    }

    @Override
    public void setWaitable(boolean allowed) {
        lock.run(() -> {
            requireOpen();
            waitable = allowed;
            if (!allowed) {
                waiter.abortWait();
            }
        });
    }

    @Override
    public boolean isWaitable() {
        return waitable;
    }

    @Override
    public void setEnabled(boolean triggers) {
        lock.run(() -> {
            requireOpen();
            enabled = triggers;
            signalCno();
        });
    }

    @Override
    public boolean isEnabled() {
        return enabled;
    }

    @Override
    public Optional<NotificationObject> notificationObject() {
        synchronized (control) {
            return Optional.ofNullable(cno);
        }
    }

    @Override
    public Counters counters() {
        synchronized (control) {
            CounterSet sum = new CounterSet();
            addCountsTo(sum);
            return sum.snapshot();
        }
    }

    @Override
    public void close() {
        if (closeable) {
            closeNow();
        }
    }

    @Override
    public void release() {
        if (cno != null) {
            cno.dispatcherClosed(this);
        }
        waiter.awaitExit();
        completionQueue.close();
        // No one can answer these any more.
        List<DatCr> unseen = new ArrayList<>();
        lock.run(() -> events.forEach(event -> event.subject(DatCr.class).ifPresent(unseen::add)));
        unseen.forEach(DatCr::closeNow);
        addCountsTo(adapter.counters);
    }

    /** With the queue lock: appends an event for the caller to fill before it lets go of the lock. */
    public MutableEvent append(boolean wakes) {
        MutableEvent slot = events.append(wakes);
        waiter.eventQueued();
        if (wakes) {
            signalCno();
        }
        return slot;
    }

    /** With the queue lock: lets the events that are queued end a wait, whatever their kind. */
    public void wakeForQueuedEvents() {
        events.makeAllWake();
        waiter.eventQueued();
        signalCno();
    }

    /** Adds an event, whatever the capacity. */
    public void add(MutableEvent event) {
        lock.run(() -> append(true).set(event));
    }

    /** With the control lock, like the three that follow. */
    public void addSource(CompletingQueue queue) {
        sources.add(queue);
        lock.run(() -> unsignalledSources += queue.mayQueueUnsignalled() ? 1 : 0);
    }

    public void removeSource(CompletingQueue queue) {
        sources.remove(queue);
        lock.run(() -> unsignalledSources -= queue.mayQueueUnsignalled() ? 1 : 0);
        queue.addCountsTo(counters);
    }

    public void countOverflow() {
        counters.add(Counter.OVERFLOWS, 1);
    }

    public void addCountsTo(CounterSet sum) {
        counters.addTo(sum);
        sources.forEach(queue -> queue.addCountsTo(sum));
        lock.run(() -> {
            sum.add(Counter.EVENTS, events.appended());
            sum.add(Counter.SLEEPS, waiter.sleeps());
        });
    }

    /** Tells whether it triggers a notification object. */
    boolean isReady() {
        lock.lock();
        try {
            if (isClosed() || !enabled || waiter.isWaiting()) {
                return false;
            }
            if (!events.wakes()) {
                completionQueue.progress();
            }
            return events.wakes();
        } finally {
            lock.unlock();
        }
    }

    /** Has the device queue events promptly though no one polls, or stops that. Calls nest. */
    public void requestAsyncProgress(boolean on) {
        lock.run(() -> {
            if (!isClosed()) {
                completionQueue.requestAsyncProgress(on);
            }
        });
    }

    /** With the control lock. */
    @Nullable
    DatCno cno() {
        return cno;
    }

    /** With the control lock. */
    void setCno(@Nullable DatCno attached) {
        lock.run(() -> cno = attached);
    }

    private boolean awaitEvents(int threshold, long nanos) throws InterruptedException {
        requireAvailable();
        if (!waitable) {
            throw EvdWaiter.unwaitable(this);
        }
        try {
            return waiter.await(threshold, nanos);
        } finally {
            signalCno();
        }
    }

    private void signalCno() {
        if (cno != null && enabled) {
            cno.signal();
        }
    }

    private int progress(int wanted) {
        if (events.size() < wanted) {
            completionQueue.progress();
        }
        return events.size();
    }

    private MutableEvent take() {
        MutableEvent event = events.remove();
        event.markTaken();
        return event;
    }

    private MutableEvent lend() {
        MutableEvent event = take();
        event.lend();
        return event;
    }

    /** Events leave the queue one at a time, so a handler that throws or closes this dispatcher loses none. */
    private int deliver(MutableEvent first, EventHandler handler, int limit) {
        int taken = 0;
        MutableEvent event = first;
        do {
            try {
                handler.onEvent(event);
            } finally {
                event.giveBack();
            }
            // The size is only a hint without the lock.
            event = ++taken < limit && events.size() > 0 ? lendNext() : null;
        } while (event != null);
        return taken;
    }

    private @Nullable MutableEvent lendNext() {
        lock.lock();
        try {
            return events.size() == 0 || waiter.isWaiting() ? null : lend();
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
