package org.jdapl.internal.proxy.client.queue;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jdapl.internal.common.concurrent.AdaptiveSpin;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.SlotRing;

/**
 * Waits until the proxy has given posted receives to the device. UD needs this: the application may ask a peer for a
 * datagram as soon as its post returns, and the device drops a datagram that finds no receive.
 *
 * <p>A poster calls {@link #expect} under the lock of the QP or SRQ, and {@link #await} after it has released that
 * lock. The queue can therefore be closed during the wait, so the slot ring's memory is reference-counted.
 */
final class ReceivePostBarrier {
    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(20);
    private static final long PARK_NANOS = TimeUnit.MICROSECONDS.toNanos(20);
    private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A thread that cleans up after an interrupt still waits this long, which is enough for a proxy that runs. */
    private static final long INTERRUPTED_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final long NOT_STUCK = -1;

    private final ProxyRpc rpc;
    private final SlotRing slots;
    private final Runnable unmap;
    private final AdaptiveSpin spin = AdaptiveSpin.ifMultiprocessor(SPIN_NANOS);

    /** One for the queue until it is closed, and one for each thread that waits. */
    private final AtomicInteger references = new AtomicInteger(1);

    /** How many posts the proxy has to take. */
    private final AtomicLong expected = new AtomicLong();

    /** How many posts the proxy had taken when a wait last timed out. No post waits again until it takes more. */
    private volatile long stuckAt = NOT_STUCK;

    private boolean closed;

    /**
     * Takes over the memory of a slot ring.
     *
     * @param unmap runs once, when the barrier is closed and no thread waits
     */
    ReceivePostBarrier(ProxyRpc rpc, SlotRing slots, Runnable unmap) {
        this.rpc = rpc;
        this.slots = slots;
        this.unmap = unmap;
    }

    /** Records how many posts have been published. */
    void expect(long posted) {
        assert !HeldLocks.none();
        expected.setRelease(posted);
    }

    /** Ends all waits, because no UD QP will use the receives that have been posted so far. */
    void reset() {
        expected.set(0);
        stuckAt = NOT_STUCK;
    }

    /**
     * Waits until the proxy has taken the posts that are expected now, is lost, or has let the timeout pass. An
     * interrupt ends the wait too.
     */
    void await() {
        Backoff.assertMaySleep();
        long target = expected.get();
        if (target > 0 && retain()) {
            try {
                awaitTaken(target);
            } finally {
                release();
            }
        }
    }

    /** Ends all waits, and gives up the memory. The queue's owner must not touch that memory again. */
    void close() {
        if (!closed) {
            closed = true;
            reset();
            release();
        }
    }

    /** This loop does not use {@link Backoff#until}, whose condition would be an allocation on the data path. */
    private void awaitTaken(long target) {
        long start = System.nanoTime();
        long allowed = -1;
        // The expected count falls only by a reset, after which the proxy may count from zero again.
        for (long taken = slots.taken();
                taken < target && target <= expected.get() && taken != stuckAt && !rpc.isLost();
                taken = slots.taken()) {
            long waited = System.nanoTime() - start;
            allowed = allowed < 0 ? spin.begin() : allowed;
            if (waited > TIMEOUT_NANOS) {
                stuckAt = taken;
            } else if (waited > INTERRUPTED_NANOS && Thread.currentThread().isInterrupted()) {
                return;
            } else if (waited >= allowed) {
                spin.failed(allowed);
                allowed = 0;
                Backoff.park(PARK_NANOS);
            } else {
                Thread.onSpinWait();
            }
        }
        spin.succeeded(start, allowed);
    }

    /** Returns false if the memory is already unmapped. */
    private boolean retain() {
        return references.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    private void release() {
        if (references.decrementAndGet() == 0) {
            unmap.run();
        }
    }
}
