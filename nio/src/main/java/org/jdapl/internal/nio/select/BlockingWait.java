package org.jdapl.internal.nio.select;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread at a time wait on one direction of a blocking channel. A platform thread polls for itself, and the channel keeps that poller for
 * the next wait. A virtual thread parks, and the {@link SharedPoller} wakes it up.
 */
public final class BlockingWait {
    public static final long FOREVER = Poller.FOREVER;

    /** With no descriptors for a poller, a call tries again this often. */
    private static final long SHORTAGE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final Pollers pollers;
    private final WrappingChannel channel;
    private final @Nullable BlockingLock blockingLock;

    /** Guards the changes of the fields. A thread holds it while it polls, but not while it parks. */
    private final ReentrantLock lock = new ReentrantLock();

    private volatile @Nullable Own own;
    private volatile @Nullable Shared shared;

    private record Own(Poller poller, WaitInterest interest) {}

    private record Shared(SharedPoller poller, WaitInterest interest) {}

    /** @param blockingLock null if no caller is expected to hold it */
    public BlockingWait(Pollers pollers, WrappingChannel channel, @Nullable BlockingLock blockingLock) {
        this.blockingLock = blockingLock;
        this.pollers = pollers;
        this.channel = channel;
    }

    /**
     * Waits until an operation may be ready, the time is up, the thread is interrupted, or there is a {@link #wakeUp}.
     *
     * @param pointless tells whether the call must end. Whoever makes that true calls {@link #wakeUp} afterwards
     */
    public void await(int operation, long nanos, BooleanSupplier pointless) throws IOException {
        if (blockingLock == null || !blockingLock.isHeld()) {
            pollOrPark(operation, nanos, pointless, null);
            return;
        }
        long start = System.nanoTime();
        long holdNanos = Math.min(nanos, blockingLock.holdNanos());
        if (holdNanos > 0) {
            pollOrPark(operation, holdNanos, pointless, null);
        }
        long waited = System.nanoTime() - start;
        if (waited >= holdNanos && waited < nanos) {
            pollOrPark(operation, nanos - waited, pointless, blockingLock.isHeldByStream() ? blockingLock : null);
        }
    }

    public void wakeUp() {
        Own polled = own;
        if (polled != null) {
            polled.poller().wakeUp();
        }
        Shared parked = shared;
        if (parked != null) {
            parked.interest().unpark();
        }
    }

    /** Ends the current wait, which has become pointless, and takes the channel out of all pollers. */
    public void release() throws IOException {
        if (lock.isLocked()) {
            wakeUp();
        } else if (own == null && shared == null) {
            return;
        }
        lock.lock();
        try {
            Own polled = own;
            Shared parked = shared;
            own = null;
            shared = null;
            if (parked != null) {
                parked.interest().unpark();
                parked.poller().remove(parked.interest());
            }
            if (polled != null) {
                polled.poller().remove(polled.interest());
                pollers.giveBack(polled.poller());
            }
        } finally {
            lock.unlock();
        }
    }

    /** @param released a lock that the thread holds, and gives up meanwhile */
    private void pollOrPark(int operation, long nanos, BooleanSupplier pointless, @Nullable BlockingLock released)
            throws IOException {
        Shared parked;
        lock.lock();
        try {
            if (pointless.getAsBoolean()) {
                return;
            }
            Own polled = released != null || Threads.isCurrentVirtual() ? null : ownPoller();
            if (polled != null) {
                if (polled.interest().operations() != operation) {
                    polled.interest().setOperations(operation);
                    polled.poller().changed(polled.interest());
                }
                if (!pointless.getAsBoolean()) {
                    polled.poller().poll(nanos);
                }
                return;
            }
            parked = sharedPoller(operation == SelectionKey.OP_WRITE);
        } finally {
            lock.unlock();
        }
        if (parked == null) {
            if (released == null) {
                Backoff.park(this, Math.min(nanos, SHORTAGE_NANOS));
            } else {
                released.await(Math.min(nanos, SHORTAGE_NANOS));
            }
            return;
        }
        parked.interest().setWaiter(Thread.currentThread(), released);
        try {
            parked.poller().await(parked.interest(), operation, nanos, pointless);
        } finally {
            parked.interest().setWaiter(null, null);
        }
    }

    private @Nullable Own ownPoller() {
        Poller poller = own == null ? pollers.borrow() : null;
        if (poller != null) {
            WaitInterest interest = new WaitInterest(channel);
            poller.add(interest);
            own = new Own(poller, interest);
        }
        return own;
    }

    private @Nullable Shared sharedPoller(boolean forWriting) {
        Shared parked = shared;
        SharedPoller poller = parked == null ? pollers.shared(forWriting) : null;
        if (poller != null) {
            parked = new Shared(poller, new WaitInterest(channel));
            parked.poller().add(parked.interest());
            shared = parked;
        }
        return parked;
    }
}
