package org.jdapl.internal.common.core.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.dat.BufferLease;
import org.jdapl.dat.BufferPool;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.SpinLock;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/** A pool of equal buffers in one region. The pool depends on the region, so that closing either closes both. */
public final class FixedBufferPool extends Resource implements BufferPool {
    /** Each buffer has a view on the heap. */
    private static final int MAX_BUFFERS = 1 << 20;

    /** Buffers start on cache lines, so that their holders share none. */
    private static final long ALIGNMENT = 64;

    private static final int NONE = -1;

    private final DatLmr region;
    private final int bufferSize;

    /** Null once the pool is closed, so that it does not keep the region's addresses reserved. */
    private volatile ByteBuffer @Nullable [] views;

    /** One permit for each free buffer. The close adds another, which each waiter passes on to the next. */
    private final Semaphore permits;

    /** Guards the stack of free buffers. The newest is reused first, as it is the likeliest to be in a CPU's cache. */
    private final SpinLock lock = new SpinLock();

    private final int[] free;
    private int freeCount;

    private FixedBufferPool(DatLmr region, int bufferCount, int bufferSize) {
        super(Kind.BUFFER_POOL, region);
        this.region = region;
        this.bufferSize = bufferSize;
        permits = new Semaphore(bufferCount);
        free = new int[bufferCount];
        freeCount = bufferCount;
        ByteBuffer[] all = new ByteBuffer[bufferCount];
        for (int number = 0; number < bufferCount; number++) {
            all[number] = region.view(number * stride(bufferSize), bufferSize);
            free[bufferCount - 1 - number] = number;
        }
        views = all;
    }

    public static BufferPool create(LmrFactory regions, int bufferCount, int bufferSize, Privilege[] privileges) {
        Checks.range("bufferCount", bufferCount, 1, MAX_BUFFERS);
        Checks.range("bufferSize", bufferSize, 1, Integer.MAX_VALUE);
        DatLmr region = regions.allocate(bufferCount * stride(bufferSize), privileges);
        try (Rollback rollback = new Rollback()) {
            rollback.add(region::closeNow);
            FixedBufferPool pool = new FixedBufferPool(region, bufferCount, bufferSize);
            synchronized (pool.control) {
                region.requireOpen();
                pool.dependOn(region);
            }
            rollback.commit();
            return pool;
        }
    }

    @Override
    public ProtectionZone zone() {
        return region.zone();
    }

    @Override
    public int bufferCount() {
        return free.length;
    }

    @Override
    public int bufferSize() {
        return bufferSize;
    }

    @Override
    public int available() {
        int count = permits.availablePermits();
        requireOpen();
        return count;
    }

    @Override
    public Optional<BufferLease> acquire(Duration timeout) throws InterruptedException {
        long nanos = Checks.nanos(timeout);
        Lease lease = createLease();
        Backoff.assertMaySleep();
        if (!permits.tryAcquire(nanos, TimeUnit.NANOSECONDS)) {
            return Optional.empty();
        }
        int number = take();
        if (number == NONE) {
            throw abortFailure();
        }
        lease.held.set(number);
        return Optional.of(lease);
    }

    @Override
    public Lease createLease() {
        requireOpen();
        return new Lease(this);
    }

    @Override
    public boolean tryAcquire(BufferLease lease) {
        if (!(Objects.requireNonNull(lease, "lease") instanceof Lease ours) || ours.pool != this) {
            throw new DatException(ReturnType.INVALID_HANDLE, lease + " does not belong to " + this);
        }
        requireOpen();
        if (ours.held.get() != NONE) {
            throw ours.stillHeldFailure();
        }
        if (!permits.tryAcquire()) {
            return false;
        }
        int number = take();
        if (number == NONE) {
            throw closedFailure();
        }
        if (!ours.held.compareAndSet(NONE, number)) {
            giveBack(number);
            throw ours.stillHeldFailure();
        }
        return true;
    }

    @Override
    public void close() {
        region.closeNow();
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        views = null;
        permits.release();
    }

    /** Exchanges a permit for the number of a buffer. If the pool has closed, it passes the permit on instead. */
    private int take() {
        ByteBuffer[] all = views;
        if (all == null) {
            permits.release();
            return NONE;
        }
        lock.lock();
        int number = free[--freeCount];
        lock.unlock();
        all[number].clear().order(ByteOrder.BIG_ENDIAN);
        return number;
    }

    private void giveBack(int number) {
        lock.lock();
        free[freeCount++] = number;
        lock.unlock();
        permits.release();
    }

    private static long stride(int bufferSize) {
        return (bufferSize + ALIGNMENT - 1) & -ALIGNMENT;
    }

    static final class Lease implements BufferLease {
        private final FixedBufferPool pool;

        /** The number of the buffer, or {@link #NONE}. */
        private final AtomicInteger held = new AtomicInteger(NONE);

        private Lease(FixedBufferPool pool) {
            this.pool = pool;
        }

        @Override
        public LocalMemoryRegion region() {
            requireHeld();
            return pool.region;
        }

        @Override
        public long offset() {
            return requireHeld() * stride(pool.bufferSize);
        }

        @Override
        public ByteBuffer buffer() {
            ByteBuffer[] all = pool.views;
            if (all == null) {
                throw pool.closedFailure();
            }
            return all[requireHeld()];
        }

        @Override
        public void close() {
            int number = held.getAndSet(NONE);
            if (number != NONE) {
                pool.giveBack(number);
            }
        }

        @Override
        public String toString() {
            return "a lease of " + pool;
        }

        private int requireHeld() {
            pool.requireOpen();
            int number = held.get();
            if (number == NONE) {
                throw new DatException(
                        ReturnType.INVALID_HANDLE,
                        this + " holds no buffer: the lease is closed, or has not acquired a buffer yet");
            }
            return number;
        }

        private DatException stillHeldFailure() {
            return new DatException(ReturnType.INVALID_STATE, this + " still holds a buffer; close it first");
        }
    }
}
