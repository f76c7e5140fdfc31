package org.jdapl.internal.nio.select;

import java.nio.channels.Channels;
import java.nio.channels.SelectableChannel;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Threads;

/**
 * A channel's {@link SelectableChannel#blockingLock}. The streams of {@link Channels} hold it during each read and write. So their calls
 * must release it while they wait, or a blocked reader would keep the writer out for ever. If the application itself has taken
 * the lock, a wait does not release it.
 */
public final class BlockingLock {
    /**
     * A wait keeps the lock this long before it releases it, since waking it afterwards takes two other threads. Once the channel's calls
     * have competed for the lock, its waits release it at once.
     */
    private static final long HOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final Set<String> STREAM_CLASSES =
            Set.of(Channels.class.getName(), "sun.nio.ch.ChannelInputStream", "sun.nio.ch.ChannelOutputStream");

    private static final String NOTIFIER = "nio-notifier";

    /** To notify takes the lock, which an application may keep. */
    private static final Executor NOTIFIERS = Executors.newCachedThreadPool(task -> Threads.detached(NOTIFIER, task));

    private final Object monitor;

    /** The threads that have released the lock, and need it back before they can give up a lock of the channel. */
    private final AtomicInteger waiters = new AtomicInteger();

    /** Those of the waiters that wait for a lock of the channel. */
    private final AtomicInteger queued = new AtomicInteger();

    private volatile boolean contended;

    public BlockingLock(SelectableChannel channel) {
        monitor = channel.blockingLock();
    }

    /** Must precede each blocking call. */
    public void callBegins() {
        if (isWantedBack()) {
            contended = true;
        }
    }

    /** Takes a lock of the channel, whose owner may be waiting for this one. */
    public void lock(Lock inner) {
        if (!isWantedBack() && !isHeldByStream()) {
            inner.lock();
            return;
        }
        boolean interrupted = false;
        queued.incrementAndGet();
        try {
            while (!inner.tryLock()) {
                interrupted |= Thread.interrupted();
                await(BlockingWait.FOREVER);
            }
        } finally {
            queued.decrementAndGet();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Must follow each release of a lock of the channel. */
    public void unlocked() {
        if (queued.get() == 0) {
            return;
        }
        if (isHeld()) {
            notifyWaiters();
        } else {
            signal();
        }
    }

    boolean isHeld() {
        return Thread.holdsLock(monitor);
    }

    /** Only the stack tells a stream from the application, so this is for calls that are about to sleep. */
    boolean isHeldByStream() {
        return isHeld() && StackWalker.getInstance().walk(frames -> frames.anyMatch(BlockingLock::belongsToStream));
    }

    /** Returns how long a wait may keep the lock. */
    long holdNanos() {
        return contended ? 0 : HOLD_NANOS;
    }

    /** Releases the lock until a {@link #signal} or an interrupt, or for at most the given time. */
    @SuppressWarnings("WaitNotInLoop") // Each caller tries again.
    void await(long nanos) {
        Backoff.assertMaySleep();
        waiters.incrementAndGet();
        try {
            TimeUnit.NANOSECONDS.timedWait(monitor, nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            waiters.decrementAndGet();
        }
    }

    void signal() {
        try {
            Threads.starting(NOTIFIER, () -> {
                NOTIFIERS.execute(this::notifyWaiters);
                return this;
            });
        } catch (DatException noThread) {
            notifyWaiters();
        }
    }

    private static boolean belongsToStream(StackWalker.StackFrame frame) {
        return STREAM_CLASSES.contains(frame.getClassName());
    }

    private boolean isWantedBack() {
        return waiters.get() > 0 && isHeld();
    }

    private void notifyWaiters() {
        synchronized (monitor) {
            monitor.notifyAll();
        }
    }
}
