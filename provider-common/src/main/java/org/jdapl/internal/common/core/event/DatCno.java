package org.jdapl.internal.common.core.event;

import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.NotificationObject;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.os.Backoff;
import org.jspecify.annotations.Nullable;

/**
 * A consumer notification object (CNO). A waiting thread first spins on the attached EVDs. It then requests
 * asynchronous progress for them, and sleeps until one of them signals.
 */
public final class DatCno extends Resource implements NotificationObject {
    private final InterfaceAdapter adapter;
    private final long spinNanos;
    private final Object signalMonitor = new Object();
    private final AtomicInteger sleepers = new AtomicInteger();
    private final AtomicBoolean wakeUpPending = new AtomicBoolean();
    private final AtomicLong signalCount = new AtomicLong();
    private final NotificationAgent agent = new NotificationAgent(this);
    private volatile List<DatEvd> attached = List.of();

    /** How often the last attached EVD has been closed. Each time, that ends the waits in progress. */
    private volatile int lastEvdClosures;

    /** Where the round-robin search for a ready EVD starts next. A race on this field costs only fairness. */
    private int nextIndex;

    public DatCno(AdapterContext adapter, long spinNanos) {
        super(Kind.NOTIFICATION_OBJECT, adapter.root());
        this.adapter = adapter.interfaceAdapter();
        this.spinNanos = spinNanos;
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
            DatCno previous = added.cno();
            if (previous != null) {
                previous.remove(added);
            }
            added.setCno(this);
            attached = Stream.concat(attached.stream(), Stream.of(added)).toList();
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
        while (true) {
            if (Thread.interrupted()) {
                throw new InterruptedException("interrupted while waiting on " + this);
            }
            DatEvd ready = findReady();
            if (ready != null) {
                return Optional.of(ready);
            }
            if (isClosed()) {
                throw abortFailure();
            }
            long waited = System.nanoTime() - start;
            if (wakeUpPending.getAndSet(false) || waited >= nanos || lastEvdClosures != closuresBefore) {
                return Optional.empty();
            }
            if (waited >= spinNanos) {
                sleep(nanos - waited, () -> wakeUpPending.get() || lastEvdClosures != closuresBefore);
            }
        }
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
        attached.forEach(this::remove);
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

    boolean isAnyReady() {
        List<DatEvd> candidates = attached;
        for (int i = 0; i < candidates.size(); i++) {
            if (candidates.get(i).isReady()) {
                return true;
            }
        }
        return false;
    }

    private void remove(DatEvd dispatcher) {
        assert holdsControlLock();
        dispatcher.setCno(null);
        attached = attached.stream().filter(other -> other != dispatcher).toList();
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
        List<DatEvd> candidates = attached;
        int first = nextIndex;
        for (int i = 0; i < candidates.size(); i++) {
            int index = (first + i) % candidates.size();
            if (candidates.get(index).isReady()) {
                nextIndex = index + 1;
                return candidates.get(index);
            }
        }
        return null;
    }

    /** Sleeps until a signal or the timeout, unless an EVD is ready or the caller has another cause to go on. */
    void sleep(long nanos, BooleanSupplier otherCause) throws InterruptedException {
        Backoff.assertMaySleep();
        sleepers.incrementAndGet();
        long seen = signalCount.get();
        List<DatEvd> dispatchers = attached;
        try {
            dispatchers.forEach(dispatcher -> dispatcher.requestAsyncProgress(true));
            // An event that came before this thread counted as a sleeper sent no signal, so look once more.
            if (isClosed() || otherCause.getAsBoolean() || isAnyReady()) {
                return;
            }
            synchronized (signalMonitor) {
                if (signalCount.get() == seen) {
                    TimeUnit.NANOSECONDS.timedWait(signalMonitor, nanos);
                }
            }
        } finally {
            dispatchers.forEach(dispatcher -> dispatcher.requestAsyncProgress(false));
            sleepers.decrementAndGet();
        }
    }
}
