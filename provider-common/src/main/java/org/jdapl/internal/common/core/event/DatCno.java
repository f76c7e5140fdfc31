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
import org.jdapl.internal.common.core.DatIa;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jspecify.annotations.Nullable;

/** A notification object. Its waiters spin on the dispatchers, then leave them to the device's thread and sleep. */
public final class DatCno extends Resource implements NotificationObject {
    private final DatIa adapter;
    private final Object signalMonitor = new Object();
    private final AtomicInteger sleepers = new AtomicInteger();
    private final AtomicBoolean wakeUpPending = new AtomicBoolean();
    private final AtomicLong signalCount = new AtomicLong();
    private final NotificationAgent agent = new NotificationAgent(this);
    private volatile List<DatEvd> attached = List.of();

    /** How often the last dispatcher has been closed, which ends the waits of that moment. */
    private volatile int lastEvdClosures;

    /** Where the next search starts. A race on it costs only fairness. */
    private int nextIndex;

    public DatCno(DatIa adapter) {
        super(Kind.NOTIFICATION_OBJECT, adapter.control);
        this.adapter = adapter;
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
            if (Objects.requireNonNull(dispatcher) instanceof DatEvd ours && ours.cno() == this) {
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
            if (waited >= adapter.spinNanos) {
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
    public void release() {
        attached.forEach(this::remove);
        agent.close();
        signal();
    }

    /** With the control lock. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    void dispatcherClosed(DatEvd dispatcher) {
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
        dispatcher.setCno(null);
        attached = attached.stream().filter(other -> other != dispatcher).toList();
    }

    /** Makes sleeping waiters look again. The caller may hold any lock. */
    void signal() {
        if (sleepers.get() > 0) {
            synchronized (signalMonitor) {
                signalCount.incrementAndGet();
                signalMonitor.notifyAll();
            }
        }
    }

    /** Returns the ready dispatcher whose turn it is. */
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

    /** Sleeps until something may have changed, unless a dispatcher is ready or the caller has other cause to go on. */
    void sleep(long nanos, BooleanSupplier otherCause) throws InterruptedException {
        sleepers.incrementAndGet();
        long seen = signalCount.get();
        List<DatEvd> watched = attached;
        try {
            watched.forEach(dispatcher -> dispatcher.requestAsyncProgress(true));
            // What happened before this thread counted as a sleeper sent no signal.
            if (isClosed() || otherCause.getAsBoolean() || isAnyReady()) {
                return;
            }
            synchronized (signalMonitor) {
                if (signalCount.get() == seen) {
                    TimeUnit.NANOSECONDS.timedWait(signalMonitor, nanos);
                }
            }
        } finally {
            watched.forEach(dispatcher -> dispatcher.requestAsyncProgress(false));
            sleepers.decrementAndGet();
        }
    }
}
