package org.jdapl.internal.common.core.event;

import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.NotificationObject;
import org.jdapl.internal.common.concurrent.AdaptiveSpin;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.os.Backoff;
import org.jspecify.annotations.Nullable;

/**
 * A consumer notification object (CNO). A waiting thread first spins on the polled EVDs. It then lets them {@linkplain
 * CnoLink rest}, and sleeps until one of them signals. Of many EVDs, those that have no events rest between waits too.
 */
public final class DatCno extends Resource implements NotificationObject {
    /** Up to this many EVDs are all polled, which finds an event sooner than a thread of the device does. */
    private static final int ALWAYS_POLLED = 16;

    private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final int CHECKS_PER_CLOCK = 1024;

    private final InterfaceAdapter adapter;
    private final AdaptiveSpin spin;
    private final Object signalMonitor = new Object();
    private final AtomicInteger sleepers = new AtomicInteger();
    private final AtomicBoolean wakeUpPending = new AtomicBoolean();
    private final AtomicLong signalCount = new AtomicLong();
    private final NotificationAgent agent = new NotificationAgent(this);
    private final PolledDispatchers polled = new PolledDispatchers();

    /** The control lock guards this set. */
    private final Set<DatEvd> attached = new LinkedHashSet<>();

    /** The attached EVDs while there are few enough to poll them all, and otherwise null. */
    private volatile @Nullable List<DatEvd> few = List.of();

    /** How often the last attached EVD has been closed. Each time, that ends the waits in progress. */
    private volatile int lastEvdClosures;

    /** Where the round-robin search for a ready EVD starts next. A race on this field costs only fairness. */
    private int nextIndex;

    // A race on these two only moves a sweep.
    private int checks;
    private long lastSweep = System.nanoTime();

    public DatCno(AdapterContext adapter, long spinNanos) {
        super(Kind.NOTIFICATION_OBJECT, adapter.root());
        this.adapter = adapter.interfaceAdapter();
        spin = new AdaptiveSpin(spinNanos);
    }

    @Override
    public InterfaceAdapter adapter() {
        return adapter;
    }

    @Override
    public void attach(EventDispatcher dispatcher) {
        synchronized (control) {
            requireOpen();
            DatEvd added = sibling(dispatcher, DatEvd.class);
            DatCno previous = added.link().cno();
            if (previous != null) {
                previous.remove(added);
            }
            attached.add(added);
            polled.ensureCapacity(attached.size());
            added.lock().run(() -> added.link().attach(this));
            attachedChanged();
            signal();
        }
    }

    @Override
    public void detach(EventDispatcher dispatcher) {
        synchronized (control) {
            requireOpen();
            // The EVD may belong to another adapter, whose control lock is not held, so its state is not read.
            if (Objects.requireNonNull(dispatcher) instanceof DatEvd ours && attached.contains(ours)) {
                remove(ours);
            }
        }
    }

    @Override
    public Optional<EventDispatcher> poll() {
        requireOpen();
        return Optional.ofNullable(findReady());
    }

    @Override
    public Optional<EventDispatcher> await(Duration timeout) throws InterruptedException {
        long nanos = Checks.nanos(timeout);
        requireOpen();
        int closuresBefore = lastEvdClosures;
        long start = System.nanoTime();
        long allowed = -1;
        while (true) {
            if (Thread.interrupted()) {
                throw new InterruptedException("interrupted while waiting on " + this);
            }
            DatEvd ready = findReady();
            if (ready != null) {
                spin.succeeded(start, allowed);
                return Optional.of(ready);
            }
            if (isClosed()) {
                throw abortFailure();
            }
            long waited = System.nanoTime() - start;
            if (wakeUpPending.getAndSet(false) || waited >= nanos || lastEvdClosures != closuresBefore) {
                spin.failed(waited >= nanos ? allowed : 0);
                return Optional.empty();
            }
            allowed = allowed < 0 ? spin.begin() : allowed;
            if (waited >= allowed) {
                spin.failed(allowed);
                allowed = 0;
                sleep(nanos - waited, () -> wakeUpPending.get() || lastEvdClosures != closuresBefore);
            }
        }
    }

    @Override
    public void setSpinLimit(Duration limit) {
        requireOpen();
        spin.setLimit(Checks.nanos("the spin limit", limit));
    }

    @Override
    public void wakeUp() {
        wakeUpPending.set(true);
        signal();
    }

    @Override
    public void setCallback(@Nullable Consumer<EventDispatcher> callback) {
        agent.setCallback(callback);
    }

    @Override
    public void arm() {
        agent.arm();
    }

    @Override
    public int fileDescriptor() {
        return agent.fileDescriptor();
    }

    @Override
    public SelectableChannel channel() {
        return agent.channel();
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        agent.close();
        List.copyOf(attached).forEach(this::remove);
        signal();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The control lock serializes the updates.
    void dispatcherClosed(DatEvd dispatcher) {
        assert holdsControlLock();
        remove(dispatcher);
        if (attached.isEmpty()) {
            lastEvdClosures++;
            signal();
        }
    }

    PolledDispatchers polled() {
        return polled;
    }

    boolean isAnyReady() {
        return findReady(false) != null;
    }

    private void remove(DatEvd dispatcher) {
        assert holdsControlLock();
        dispatcher.lock().run(dispatcher.link()::detach);
        attached.remove(dispatcher);
        attachedChanged();
    }

    private void attachedChanged() {
        List<DatEvd> all = attached.size() <= ALWAYS_POLLED ? List.copyOf(attached) : null;
        few = all;
        if (all != null) {
            all.forEach(dispatcher -> dispatcher.lock().run(dispatcher.link()::resume));
        }
    }

    private void resumeIfFew() {
        List<DatEvd> all = few;
        for (int i = 0; all != null && i < all.size(); i++) {
            QueueLock lock = all.get(i).lock();
            lock.lock();
            try {
                all.get(i).link().resume();
            } finally {
                lock.unlock();
            }
        }
    }

    /** Makes the sleeping waiters check the EVDs again. The caller may hold any lock. */
    void signal() {
        if (sleepers.get() > 0) {
            synchronized (signalMonitor) {
                signalCount.incrementAndGet();
                signalMonitor.notifyAll();
            }
        }
    }

    /** Returns the next ready EVD in round-robin order, or null. */
    @Nullable
    DatEvd findReady() {
        sweepIfDue();
        return findReady(true);
    }

    /** Sleeps until a signal or the timeout, unless an EVD is ready or the caller has another cause to go on. */
    void sleep(long nanos, BooleanSupplier otherCause) throws InterruptedException {
        Backoff.assertMaySleep();
        sleepers.incrementAndGet();
        long seen = signalCount.get();
        try {
            // An event that came before this thread counted as a sleeper sent no signal, so look once more.
            if (isClosed() || otherCause.getAsBoolean() || !tryRestAll()) {
                return;
            }
            synchronized (signalMonitor) {
                if (signalCount.get() == seen) {
                    TimeUnit.NANOSECONDS.timedWait(signalMonitor, nanos);
                }
            }
        } finally {
            if (sleepers.decrementAndGet() == 0) {
                resumeIfFew();
            }
        }
    }

    private @Nullable DatEvd findReady(boolean takesTurn) {
        int removals;
        do {
            removals = polled.removals();
            int size = polled.size();
            int index = nextIndex;
            for (int i = 0; i < size; i++, index++) {
                index = index < size ? index : 0;
                DatEvd candidate = polled.get(index);
                if (candidate != null && candidate.isReady()) {
                    nextIndex = takesTurn ? index + 1 : index;
                    return candidate;
                }
            }
        } while (removals != polled.removals());
        return null;
    }

    /** Returns false if an EVD is ready. One that becomes polled meanwhile sends a signal. */
    private boolean tryRestAll() {
        // A removal moves only the last EVD, so a walk from the end misses none.
        for (int index = polled.size() - 1; index >= 0; index--) {
            DatEvd dispatcher = polled.get(index);
            if (dispatcher != null && !tryRest(dispatcher)) {
                return false;
            }
        }
        return true;
    }

    private boolean tryRest(DatEvd dispatcher) {
        QueueLock lock = dispatcher.lock();
        lock.lock();
        try {
            return dispatcher.link().tryRest(this);
        } finally {
            lock.unlock();
        }
    }

    /** Lets those of many EVDs rest that have had no event since the last sweep. */
    private void sweepIfDue() {
        checks += polled.size();
        if (checks < CHECKS_PER_CLOCK) {
            return;
        }
        checks = 0;
        if (few != null || System.nanoTime() - lastSweep < SWEEP_NANOS) {
            return;
        }
        for (int index = polled.size() - 1; index >= 0; index--) {
            DatEvd dispatcher = polled.get(index);
            if (dispatcher != null && !dispatcher.link().used) {
                tryRest(dispatcher);
            } else if (dispatcher != null) {
                dispatcher.link().used = false;
            }
        }
        lastSweep = System.nanoTime();
    }
}
