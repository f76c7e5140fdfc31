package org.jdapl.dat;

import java.time.Duration;
import java.util.Optional;

/**
 * A fixed number of registered buffers of one size, which are all in one memory region. A pool is thread-safe. Closing
 * the pool closes its region, even while buffers are leased.
 *
 * <pre>{@code
 * try (BufferLease lease = pool.acquire(timeout).orElseThrow()) {
 *     lease.buffer().putLong(42);
 *     endpoint.postSend(lease.region(), lease.offset(), 8, cookie);
 *     events.expect(EventType.COMPLETION, timeout);
 * }
 * }</pre>
 */
public interface BufferPool extends DatObject {
    /** Returns the zone that the pool's region belongs to. */
    ProtectionZone zone();

    /** Returns the number of buffers, leased or not. */
    int bufferCount();

    /** Returns the size of each buffer in bytes. */
    int bufferSize();

    /** Returns how many buffers are not leased at this moment. */
    int available();

    /**
     * Waits for a free buffer, and returns a new lease that holds the buffer. With a zero timeout, the call tries once
     * and does not wait. Waiting threads are served in no particular order.
     *
     * @return the lease, or empty if the timeout expired
     * @throws DatException {@code ABORT} if the pool is closed during the wait
     */
    Optional<BufferLease> acquire(Duration timeout) throws InterruptedException;

    /** Creates a reusable lease that holds no buffer yet, to pass to {@link #tryAcquire}. */
    BufferLease createLease();

    /**
     * Puts a free buffer into an existing lease, without waiting or allocating. The lease must belong to this pool, and
     * be new or closed.
     *
     * @return false if no buffer is free
     * @throws DatException {@code INVALID_STATE} if the lease still holds a buffer
     */
    boolean tryAcquire(BufferLease lease);
}
