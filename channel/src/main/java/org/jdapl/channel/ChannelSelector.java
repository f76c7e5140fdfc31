package org.jdapl.channel;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.internal.channel.wait.ActiveSet;
import org.jdapl.internal.channel.wait.Deadline;
import org.jdapl.internal.channel.wait.Progress;
import org.jdapl.internal.channel.wait.Sleeper;
import org.jdapl.internal.channel.wait.WaitCondition;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.common.concurrent.AdaptiveSpin;
import org.jdapl.internal.common.concurrent.SpinLock;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread wait on any number of a network's channels, streams and listeners. You register an action for each of
 * them, and {@link #select} runs the actions of those that are ready. The cost of a select depends only on the busy
 * channels, so a selector can watch thousands of idle ones.
 *
 * <pre>{@code
 * selector.onReadable(channel, () -> channel.poll(handler, 16));
 * while (running) {
 *     selector.select(timeout);
 * }
 * }</pre>
 *
 * <p>The selector is level-triggered: an action runs in every select for as long as its condition holds. An action may
 * occasionally run when there is nothing to do. A channel whose connection has ended counts as readable and writable,
 * so that the action's next call on the channel throws, and the action can close the channel.
 *
 * <p>Only one thread at a time may call {@code select}. Any thread may call the other methods.
 */
public final class ChannelSelector implements AutoCloseable {
    private static final int PASSES_PER_CLOCK = 16;

    /** A watch that is unused for this long, or up to twice as long, stops being polled. */
    private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Network network;
    private final Progress progress;
    private final Sleeper sleeper;
    private final AdaptiveSpin spin;
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean selecting = new AtomicBoolean();
    private final SpinLock signalLock = new SpinLock();
    private volatile @Nullable Watch lastSignalled;
    private volatile boolean wakeUpPending;
    private volatile boolean closed;

    // Only the thread that selects uses these.
    private final ActiveSet<Watch.State> active = new ActiveSet<>();

    /** Where the last pass was when an action threw, so that such an action starves no other. */
    private int next;

    private int passes;
    private long lastSweep = System.nanoTime();

    ChannelSelector(Network network) {
        this.network = network;
        progress = network.context().progress();
        sleeper = new Sleeper(progress);
        spin = new AdaptiveSpin(network.spinNanos());
    }

    /**
     * Registers an action that {@link #select} runs whenever a channel or a stream has something to read, or a listener
     * has a connection to accept. Close the returned watch to remove the action.
     */
    public Watch onReadable(Selectable source, ReadyAction action) throws ClosedChannelException {
        return watch(source, source.readable(), action);
    }

    /**
     * Registers an action that {@link #select} runs whenever a channel or a stream has room for a {@code trySend} or a
     * {@code tryWrite}, whatever its size. There is nearly always room, so close the returned watch when you have
     * nothing left to send. Otherwise {@code select} never waits.
     */
    public Watch onWritable(Selectable source, ReadyAction action) throws ClosedChannelException {
        WaitCondition condition = source.writable();
        if (condition == null) {
            throw new IllegalArgumentException("the " + source + " is never writable; use onReadable");
        }
        return watch(source, condition, action);
    }

    /**
     * Waits until at least one channel, stream or listener is ready, and runs each ready action once. The call
     * allocates nothing unless it sleeps.
     *
     * @return how many actions ran: 0 after the timeout or a {@link #wakeUp}
     * @throws ClosedSelectorException if the selector is closed, before or during the call
     */
    public int select(Duration timeout) throws IOException, InterruptedException {
        Deadline.check(timeout);
        if (!selecting.compareAndSet(false, true)) {
            throw new IllegalStateException("another select is running on this selector");
        }
        try {
            int count = pass();
            return count > 0 || timeout.isZero() ? count : await(Deadline.after(timeout));
        } finally {
            selecting.setRelease(false);
        }
    }

    /**
     * Makes a waiting {@link #select} return as if it had timed out. If no select is waiting, the next wait ends
     * instead.
     */
    public void wakeUp() {
        wakeUpPending = true;
        sleeper.wakeUp();
    }

    /** Closes all watches, but not their channels. A second close does nothing. */
    @Override
    public void close() {
        closed = true;
        watches.forEach(Watch::close);
        sleeper.wakeUp();
        network.forget(this);
    }

    void signal(Watch watch) {
        signalLock.lock();
        if (!watch.signalled) {
            watch.signalled = true;
            watch.nextSignalled = lastSignalled;
            lastSignalled = watch;
        }
        signalLock.unlock();
        sleeper.wakeUp();
    }

    void forget(Watch watch) {
        watches.remove(watch);
    }

    private Watch watch(Selectable source, WaitCondition condition, ReadyAction action) throws ClosedChannelException {
        if (source.network != network) {
            throw new IllegalArgumentException(
                    "the " + source + " belongs to another network; use a selector from its own network");
        }
        if (!source.isOpen()) {
            throw new ClosedChannelException();
        }
        Watch watch = new Watch(this, source, condition, Objects.requireNonNull(action, "action"));
        condition.addWatcher(watch.onSignal);
        watches.add(watch);
        if (closed) {
            watch.close();
            throw new ClosedSelectorException();
        }
        signal(watch);
        return watch;
    }

    private int await(long deadline) throws IOException, InterruptedException {
        long start = System.nanoTime();
        long allowed = Threads.isCurrentVirtual() ? 0 : spin.begin();
        for (long now = start; ; now = System.nanoTime()) {
            if (Thread.interrupted()) {
                throw new InterruptedException("interrupted while selecting");
            }
            if (wakeUpPending) {
                wakeUpPending = false;
                return 0;
            }
            if (allowed > 0 && (now - start >= allowed || deadline - now <= 0)) {
                spin.failed(allowed);
                allowed = 0;
            }
            if (deadline - now <= 0) {
                return 0;
            }
            if (allowed == 0) {
                sleep(deadline - now);
            }
            for (int left = allowed > 0 ? PASSES_PER_CLOCK : 1; left > 0; left--) {
                int count = pass();
                if (count > 0) {
                    spin.succeeded(start, allowed);
                    return count;
                }
                Thread.onSpinWait();
            }
        }
    }

    private int pass() throws IOException, InterruptedException {
        if (closed) {
            throw new ClosedSelectorException();
        }
        progress.poll();
        if (lastSignalled != null) {
            activateSignalled();
        }
        if (++passes % PASSES_PER_CLOCK == 0) {
            long now = System.nanoTime();
            if (now - lastSweep >= SWEEP_NANOS) {
                lastSweep = now;
                active.sweepUnused(now);
            }
        }
        return runActive();
    }

    /** Runs the action of each watch that is ready, and returns their number. */
    private int runActive() throws IOException, InterruptedException {
        int count = 0;
        for (int left = active.size(); left > 0; left--) {
            next = next < active.size() ? next : 0;
            Watch.State watch = active.get(next++);
            if (watch.isReady() && !watch.hasEnded()) {
                watch.markUsed();
                count++;
                watch.action().run();
            }
        }
        return count;
    }

    private void sleep(long nanos) throws InterruptedException {
        sleeper.prepare();
        try {
            if (!active.sweepAll() && lastSignalled == null && !wakeUpPending && !closed) {
                progress.countSleep();
                sleeper.sleep(active.isEmpty() ? nanos : Math.min(nanos, WakeUpRequest.SETTLE_NANOS));
            }
        } finally {
            sleeper.finish();
        }
    }

    private void activateSignalled() {
        signalLock.lock();
        try {
            for (Watch watch = lastSignalled; watch != null; watch = lastSignalled) {
                active.activate(watch.state);
                lastSignalled = watch.nextSignalled;
                watch.nextSignalled = null;
                watch.signalled = false;
            }
        } finally {
            signalLock.unlock();
        }
    }
}
