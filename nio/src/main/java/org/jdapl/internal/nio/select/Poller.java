package org.jdapl.internal.nio.select;

import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jdapl.internal.channel.wait.ActiveSet;
import org.jdapl.internal.channel.wait.Deadline;
import org.jdapl.internal.channel.wait.Progress;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.common.concurrent.SpinLock;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.nio.stream.MovableStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the channels that are ready, whether their bytes go by TCP or by rings. It polls the rings that are in use, and sleeps
 * in a selector of the JDK, where a doorbell arrives as a byte on TCP. With no moved stream, it is only that selector.
 *
 * <p>One thread at a time may poll, remove or close. Any thread may call the other methods.
 */
public final class Poller {
    static final long FOREVER = Deadline.FOREVER_NANOS;

    private static final long NANOS_PER_MILLI = TimeUnit.MILLISECONDS.toNanos(1);
    private static final int POLLS_PER_CLOCK = 64;

    /** A stream that is unused for this long, or up to twice as long, stops being polled. */
    private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Selector sockets;
    private final BooleanSupplier hasCancelledKeys;
    private final AtomicInteger interests = new AtomicInteger();
    private final AtomicBoolean wakeUpPending = new AtomicBoolean();
    private final SpinLock changeLock = new SpinLock();
    private volatile @Nullable Interest lastChanged;
    private volatile boolean sleeping;

    // Only the thread that polls uses these.
    private final ActiveSet<Interest> active = new ActiveSet<>();
    private final ReadyList ready = new ReadyList();
    private final List<Progress> networks = new ArrayList<>();
    private final YieldingSpin spin;
    private final Consumer<SelectionKey> onSocketReady = this::socketReady;
    private boolean removalsPending;
    private int polls;
    private long lastSweep = System.nanoTime();

    /** @param hasCancelledKeys tells whether the owner has keys to drop, which it can only do between two polls */
    Poller(Selector sockets, long spinNanos, BooleanSupplier hasCancelledKeys) {
        this.hasCancelledKeys = hasCancelledKeys;
        this.sockets = sockets;
        spin = new YieldingSpin(spinNanos);
    }

    void add(Interest interest) {
        try {
            interest.key = interest.channel.register(sockets, 0, interest);
        } catch (ClosedChannelException e) {
            // The owner of the interest learns of the close by itself.
        }
        interests.incrementAndGet();
        if (interest.stream != null) {
            Runnable watcher = () -> {
                changed(interest);
                endSleep();
            };
            interest.watcher = watcher;
            interest.stream.addWatcher(watcher);
        }
        changed(interest);
    }

    /** Ends an interest. The JDK lets go of its channel at the next poll or {@link #finishRemovals}. */
    void remove(Interest interest) {
        SelectionKey key = interest.key;
        if (key != null) {
            key.cancel();
        }
        Runnable watcher = interest.watcher;
        if (interest.stream != null && watcher != null) {
            interest.stream.removeWatcher(watcher);
        }
        interests.decrementAndGet();
        removalsPending = true;
    }

    void finishRemovals() throws IOException {
        if (removalsPending) {
            removalsPending = false;
            sockets.selectNow(key -> {});
        }
    }

    /** Makes the next poll heed an interest's operations. */
    void changed(Interest interest) {
        changeLock.lock();
        if (!interest.changed) {
            interest.changed = true;
            interest.nextChanged = lastChanged;
            lastChanged = interest;
        }
        changeLock.unlock();
    }

    /** Ends the current poll, or else the next. */
    void wakeUp() {
        if (!wakeUpPending.getAndSet(true)) {
            endSleep();
        }
    }

    /**
     * Waits until something is ready, the time is up, or there is a wake-up or an interrupt. A key that has been cancelled
     * meanwhile may end the wait too, since programs expect it to leave at its channel's next event. Nothing else does, since
     * Netty replaces a selector that returns early.
     *
     * @return a list that is valid until the next call
     */
    ReadyList poll(long timeoutNanos) throws IOException {
        ready.clear();
        applyChanges();
        if (timeoutNanos == 0 || mustReturn()) {
            pass();
        } else if (active.isEmpty() && timeoutNanos == FOREVER) {
            sleepUntil(0, FOREVER);
        } else {
            await(timeoutNanos);
        }
        if (wakeUpPending.get()) {
            wakeUpPending.set(false);
        }
        if (!active.isEmpty() && ++polls % POLLS_PER_CLOCK == 0) {
            sweepUnused();
        }
        return ready;
    }

    void close() throws IOException {
        ready.clear();
        sockets.close();
    }

    private void await(long timeoutNanos) throws IOException {
        long start = System.nanoTime();
        if (!active.isEmpty()) {
            int moved = pollRings();
            if (!ready.isEmpty()) {
                pollSockets(moved);
                return;
            }
            boolean spins = !Threads.isCurrentVirtual() && spin.begin(start);
            // A spin lets go of a closed channel's socket, whose end could otherwise have ended the sleep.
            if (spins && (spinUntil(start, start + timeoutNanos) || hasCancelledKeys.getAsBoolean())) {
                return;
            }
        }
        sleepUntil(start, timeoutNanos);
    }

    /** Returns false if the wait must go on. */
    private boolean spinUntil(long start, long deadline) throws IOException {
        for (long now = start; deadline - now > 0 && spin.pause(now); now = System.nanoTime()) {
            applyChanges();
            boolean last = mustReturn();
            pass();
            if (!ready.isEmpty() || last) {
                spin.succeeded(now);
                return true;
            }
        }
        return false;
    }

    private void sleepUntil(long start, long timeoutNanos) throws IOException {
        boolean timed = timeoutNanos != FOREVER;
        long left = timeoutNanos;
        do {
            sleep(left);
            applyChanges();
            pollRings();
            left = timed && ready.isEmpty() ? start + timeoutNanos - System.nanoTime() : left;
        } while (ready.isEmpty() && left > 0 && !mustReturn() && !hasCancelledKeys.getAsBoolean());
    }

    private void sleep(long nanos) throws IOException {
        Backoff.assertMaySleep();
        boolean found = !active.isEmpty() && active.sweepAll();
        long limit = active.isEmpty() ? nanos : Math.min(nanos, WakeUpRequest.SETTLE_NANOS);
        for (int i = 0; i < networks.size(); i++) {
            networks.get(i).addFollower();
        }
        sleeping = true;
        try {
            removalsPending = false;
            if (found || lastChanged != null || wakeUpPending.get()) {
                sockets.selectNow(onSocketReady);
            } else {
                sockets.select(onSocketReady, limit == FOREVER ? 0 : (limit - 1) / NANOS_PER_MILLI + 1);
            }
        } finally {
            sleeping = false;
            for (int i = 0; i < networks.size(); i++) {
                networks.get(i).removeFollower();
            }
        }
    }

    private void sweepUnused() {
        long now = System.nanoTime();
        if (now - lastSweep >= SWEEP_NANOS) {
            lastSweep = now;
            active.sweepUnused(now);
        }
    }

    private void pass() throws IOException {
        pollSockets(pollRings());
    }

    /** Returns how many interests have no news to expect from TCP. */
    private int pollRings() {
        if (!networks.isEmpty()) {
            for (int i = 0; i < networks.size(); i++) {
                networks.get(i).poll();
            }
            applyChanges();
        }
        int moved = 0;
        for (int i = 0; i < active.size(); i++) {
            Interest interest = active.get(i);
            if (!interest.hasEnded()) {
                MovableStream stream = Objects.requireNonNull(interest.stream);
                moved += stream.hasMoved() ? 1 : 0;
                if (ready.add(interest, stream.readyOps(interest.operations()))) {
                    interest.markUsed();
                }
            }
        }
        return moved;
    }

    private void pollSockets(int moved) throws IOException {
        if (moved < interests.get() || removalsPending) {
            removalsPending = false;
            sockets.selectNow(onSocketReady);
        }
    }

    private void socketReady(SelectionKey key) {
        Interest interest = (Interest) key.attachment();
        int operations;
        try {
            operations = key.readyOps();
        } catch (CancelledKeyException closedMeanwhile) {
            return;
        }
        MovableStream stream = interest.stream;
        if (stream != null && stream.needsPolling()) {
            active.activate(interest);
            operations = stream.tcpIsReady(operations) | stream.readyOps(interest.operations());
        }
        ready.add(interest, operations & interest.operations());
    }

    private void applyChanges() {
        while (lastChanged != null) {
            changeLock.lock();
            Interest interest = lastChanged;
            if (interest != null) {
                lastChanged = interest.nextChanged;
                interest.nextChanged = null;
                interest.changed = false;
            }
            changeLock.unlock();
            if (interest != null) {
                apply(interest);
            }
        }
    }

    private void apply(Interest interest) {
        SelectionKey key = interest.key;
        MovableStream stream = interest.stream;
        if (key == null) {
            return;
        }
        try {
            key.interestOps(stream == null ? interest.operations() : stream.tcpInterest(interest.operations()));
        } catch (CancelledKeyException closed) {
            return;
        }
        if (stream != null && stream.needsPolling()) {
            active.activate(interest);
            Progress network = stream.progress();
            if (network != null && !networks.contains(network)) {
                networks.add(network);
            }
        }
    }

    private void endSleep() {
        if (sleeping) {
            sockets.wakeup();
        }
    }

    private boolean mustReturn() {
        return wakeUpPending.get() || Thread.currentThread().isInterrupted();
    }
}
