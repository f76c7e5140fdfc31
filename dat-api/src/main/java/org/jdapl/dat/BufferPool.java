package org.jdapl.dat;

import java.time.Duration;
import java.util.Optional;

/**
 * A fixed number of registered buffers of one size, which lie in one region. It is thread-safe. Closing it closes that
 * region, even while buffers are leased.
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
    /** Returns the zone of its region. */
    ProtectionZone zone();

    /** Returns the number of buffers, leased or not. */
    int bufferCount();

    /** Returns the size of each buffer in bytes. */
    int bufferSize();

    /** Returns how many buffers are not leased at this moment. */
    int available();

    /**
     * Waits for a free buffer, and returns a new lease of it. A zero timeout tries once. Threads are not served in any
     * order.
     *
     * @return empty after the timeout
     * @throws DatException {@code ABORT} if the pool is closed during the wait
     */
    Optional<BufferLease> acquire(Duration timeout) throws InterruptedException;

    /** Creates a lease that holds no buffer yet, for {@link #tryAcquire}. */
    BufferLease createLease();

    /**
     * Gives a free buffer to a lease of this pool that is new or has been closed. This neither waits nor allocates.
     *
     * @return false if no buffer is free
     * @throws DatException {@code INVALID_STATE} if the lease still holds a buffer
     */
    boolean tryAcquire(BufferLease lease);
}
