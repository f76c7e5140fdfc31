package org.jdapl.internal.common.core.event;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Counters;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jspecify.annotations.Nullable;

/**
 * An event dispatcher (EVD): a queue of events in front of one of the device's CQs. Its queue lock guards the events,
 * the CQ and the work queues that report to the CQ.
 */
public final class DatEvd extends Resource implements EventDispatcher, CounterSet.Source {
    private static final int MAX_DELAYS_DESCRIBED = 3;

    private final QueueLock lock = new QueueLock();
    private final CompletionQueue completionQueue;
    private final AdapterContext adapter;
    private final boolean closeable;
    private final EventQueue events;
    private final EvdWaiter waiter;
    private final CnoLink link;

    /** The work queues that report here. */
    private final Set<EventSource> sources = new HashSet<>();

    /** Counts overflows, and keeps the counts of work queues that no longer report here. */
    private final CounterSet counters = new CounterSet();

    // These four change under the queue lock.
    private volatile int capacity;
    private volatile boolean waitable = true;
    private volatile boolean enabled = true;
    private int unsignalledSources;

    /** The connection requests among the queued events. The count changes under the queue lock. */
    private int queuedRequests;

    private DatEvd(AdapterContext adapter, int capacity, boolean closeable, long spinNanos) {
        super(Kind.EVENT_DISPATCHER, adapter.root());
        this.adapter = adapter;
        this.capacity = capacity;
        this.closeable = closeable;
        events = new EventQueue(closeable ? capacity : 1);
        completionQueue = adapter.device().createCompletionQueue(lock);
        waiter = new EvdWaiter(this, completionQueue, events, spinNanos);
        link = new CnoLink(this, completionQueue);
    }

    /** Creates an EVD for the application, on which a wait spins for the given time before it sleeps. */
    public static DatEvd create(AdapterContext adapter, int capacity, long spinNanos) {
        adapter.root().requireOpen();
        checkCapacity(adapter, capacity);
        return create(adapter, capacity, true, spinNanos);
    }

    /** Creates the asynchronous EVD, which closes only with its adapter. */
    public static DatEvd createAsync(AdapterContext adapter, int capacity, long spinNanos) {
        return create(adapter, capacity, false, spinNanos);
    }

    private static DatEvd create(AdapterContext adapter, int capacity, boolean closeable, long spinNanos) {
        return adapter.root()
                .create(
                        () -> new DatEvd(adapter, capacity, closeable, spinNanos),
                        created -> {
                            adapter.addCounterSource(created);
                            created.dependOn(adapter.root());
                            return created;
                        },
                        unused -> unused.completionQueue.close());
    }

    public QueueLock lock() {
        return lock;
    }

    public CompletionQueue completionQueue() {
        return completionQueue;
    }

    @Override
    public InterfaceAdapter adapter() {
        return adapter.interfaceAdapter();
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
            if (events.size() < limit) {
                completionQueue.progress();
            }
            first = events.tryLendFromRun();
            if (first == null) {
                if (events.size() == 0) {
                    return 0;
                }
                first = lend();
            }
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

    /** Adds to the message of a timeout what is known of the operations that have not finished. */
    @Override
    public Event expect(EventType type, Duration timeout) throws InterruptedException {
        try {
            return EventDispatcher.super.expect(type, timeout);
        } catch (DatException e) {
            if (e.type() != ReturnType.TIMEOUT_EXPIRED) {
                throw e;
            }
            List<EventSource> queues;
            synchronized (control) {
                queues = List.copyOf(sources);
            }
            throw new DatException(
                    e.type(),
                    e.getMessage()
                            + queues.stream()
                                    .flatMap(queue -> queue.describeDelay().stream())
                                    .limit(MAX_DELAYS_DESCRIBED)
                                    .map(delay -> "; " + delay)
                                    .collect(Collectors.joining()));
        }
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

    /** Does nothing on a closed EVD, so that a wake-up may race with a close. */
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
            checkCapacity(adapter, newCapacity);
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
    public void setSpinLimit(Duration limit) {
        requireOpen();
        waiter.setSpinLimit(Checks.nanos("the spin limit", limit));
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
            return Optional.ofNullable(link.cno());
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
    protected void release() {
        assert holdsControlLock();
        DatCno cno = link.cno();
        if (cno != null) {
            cno.dispatcherClosed(this);
        }
        waiter.wakeIfWaiting();
        freeLater(this::free);
        // The application can no longer take the queued connection requests, so nobody else would answer them.
        List<Resource> unseen = new ArrayList<>();
        lock.run(() -> events.forEach(event -> {
            if (event.type() == EventType.CONNECTION_REQUEST) {
                event.subject(Resource.class).ifPresent(unseen::add);
            }
        }));
        unseen.forEach(Resource::closeNow);
    }

    private void free() {
        waiter.awaitExit();
        synchronized (control) {
            adapter.removeCounterSource(this);
        }
        completionQueue.close();
    }

    /**
     * Appends an event, which the caller must fill in before it releases the queue lock.
     *
     * @param wakes whether the event ends a wait
     */
    public MutableEvent append(boolean wakes) {
        assert lock.isHeldByCurrentThread();
        MutableEvent slot = events.append(wakes);
        waiter.eventQueued();
        if (wakes) {
            signalCno();
        }
        return slot;
    }

    /** Appends the successes of consecutive plain requests as a {@linkplain EventQueue run}, if that is possible now. */
    public boolean tryAppendRun(EventSource source, long first, int count) {
        assert lock.isHeldByCurrentThread();
        if (!events.tryAppendRun(source, first, count)) {
            return false;
        }
        waiter.eventQueued();
        signalCno();
        return true;
    }

    /** Makes the queued events independent of a source's slots. */
    public void endRun(EventSource source) {
        assert lock.isHeldByCurrentThread();
        events.endRun(source);
    }

    /** Lets the queued events end a wait, even if they are unsignalled. */
    public void wakeForQueuedEvents() {
        assert lock.isHeldByCurrentThread();
        events.makeAllWake();
        waiter.eventQueued();
        signalCno();
    }

    /** Adds an event, whatever the capacity. */
    public void add(MutableEvent event) {
        lock.run(() -> append(true).set(event));
    }

    /** Adds the event of a connection request. */
    public void addRequest(MutableEvent event) {
        lock.run(() -> {
            queuedRequests++;
            append(true).set(event);
        });
    }

    /** Returns how many connection requests the application has yet to take. */
    public int queuedRequests() {
        lock.lock();
        try {
            return queuedRequests;
        } finally {
            lock.unlock();
        }
    }

    /** Polls the CQ, unless this EVD has been closed. */
    public void progressIfOpen() {
        lock.run(() -> {
            if (!isClosed()) {
                completionQueue.progress();
            }
        });
    }

    public void addSource(EventSource queue) {
        assert holdsControlLock();
        sources.add(queue);
        lock.run(() -> unsignalledSources += queue.mayQueueUnsignalled() ? 1 : 0);
    }

    public void removeSource(EventSource queue) {
        assert holdsControlLock();
        sources.remove(queue);
        lock.run(() -> {
            unsignalledSources -= queue.mayQueueUnsignalled() ? 1 : 0;
            events.forget(queue);
        });
        queue.addCountsTo(counters);
    }

    public void countOverflow() {
        assert holdsControlLock();
        counters.add(Counter.OVERFLOWS, 1);
    }

    @Override
    public void addCountsTo(CounterSet sum) {
        assert holdsControlLock();
        counters.addCountsTo(sum);
        sources.forEach(queue -> queue.addCountsTo(sum));
        lock.run(() -> {
            sum.add(Counter.EVENTS, events.appended());
            sum.add(Counter.SLEEPS, waiter.sleeps());
        });
    }

    /** Tells whether this EVD has an event that triggers its CNO. */
    boolean isReady() {
        lock.lock();
        try {
            return isReadyUnderLock();
        } finally {
            lock.unlock();
        }
    }

    boolean isReadyUnderLock() {
        assert lock.isHeldByCurrentThread();
        if (isClosed() || !enabled || waiter.isWaiting()) {
            return false;
        }
        if (!events.wakes()) {
            completionQueue.progress();
        }
        return events.wakes();
    }

    /** While on, a thread of the device queues events promptly even if nobody polls. Calls nest. */
    public void requestAsyncProgress(boolean on) {
        lock.run(() -> {
            if (!isClosed()) {
                completionQueue.requestAsyncProgress(on);
            }
        });
    }

    CnoLink link() {
        return link;
    }

    private boolean awaitEvents(int threshold, long nanos) throws InterruptedException {
        assert lock.isHeldByCurrentThread();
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
        assert lock.isHeldByCurrentThread();
        if (enabled) {
            link.signal();
        }
    }

    /** Polls the CQ unless enough events are queued already, and returns the number of queued events. */
    private int progress(int wanted) {
        assert lock.isHeldByCurrentThread();
        if (events.size() < wanted) {
            completionQueue.progress();
        }
        return events.size();
    }

    private MutableEvent take() {
        assert lock.isHeldByCurrentThread();
        MutableEvent event = events.remove();

        if (event.isConnectionRequest()) {
            queuedRequests--;
        }
        return event;
    }

    private MutableEvent lend() {
        assert lock.isHeldByCurrentThread();
        MutableEvent event = take();
        event.lend();
        return event;
    }

    /**
     * Calls the handler. Events leave the queue one at a time, so none is lost if the handler throws or closes the EVD.
     */
    private int deliver(MutableEvent first, EventHandler handler, int limit) {
        assert !lock.isHeldByCurrentThread();
        EventRun run = events.run();
        QueueLock queueLock = lock;
        int taken = 0;
        MutableEvent event = first;
        do {
            try {
                do {
                    handler.onEvent(event);
                } while (++taken < limit && tryContinue(run, queueLock, event));
            } finally {
                event.giveBack();
            }
            // The size is read without the lock, so lendNext checks it again.
            event = taken < limit && events.size() > 0 ? lendNext() : null;
        } while (event != null);
        return taken;
    }

    /** Rewrites a lent event with the next one, if both belong to the run. */
    private static boolean tryContinue(EventRun run, QueueLock lock, MutableEvent event) {
        // The size is read without the lock, so tryTake checks it again.
        if (run.size() == 0 || !lock.tryLockBiased()) {
            return false;
        }
        try {
            return run.tryTake(event);
        } finally {
            lock.unlockBiased();
        }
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
        assert lock.isHeldByCurrentThread();
        requireOpen();
        if (waiter.isWaiting()) {
            throw new DatException(ReturnType.INVALID_STATE, "another thread is waiting on " + this);
        }
    }

    private static void checkCapacity(AdapterContext adapter, int capacity) {
        Checks.range(
                "the capacity of a dispatcher",
                capacity,
                1,
                adapter.attributes().maxDispatcherCapacity());
    }

    private static void requireUsable(EventHandler handler, int limit) {
        Objects.requireNonNull(handler, "handler");
        Checks.range("the limit of a poll", limit, 1, Integer.MAX_VALUE);
    }
}
