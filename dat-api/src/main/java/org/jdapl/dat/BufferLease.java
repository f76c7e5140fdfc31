package org.jdapl.dat;

import java.nio.ByteBuffer;

/**
 * Exclusive use of one buffer of a {@link BufferPool}, until the lease is closed. Any thread may close a lease. The
 * pool never gives a lease object to a second caller, so closing a lease twice cannot release another caller's buffer.
 *
 * <p>The accessors allocate nothing. They throw {@code INVALID_HANDLE} while the lease holds no buffer, and after the
 * pool is closed.
 */
public interface BufferLease extends AutoCloseable {
    /** Returns the region that contains all buffers of the pool. Closing that region closes the pool. */
    LocalMemoryRegion region();

    /** Returns the offset of this buffer in the region, which is a multiple of 64. */
    long offset();

    /**
     * Returns a view of exactly this buffer. Each acquisition resets the view's position and limit and makes the view
     * big-endian, but leaves the bytes as they are. Do not use the view after you close the lease, because the next
     * holder of the buffer gets the same {@code ByteBuffer} object.
     */
    ByteBuffer buffer();

    /**
     * Gives the buffer back to the pool. Call this method only after all operations on the buffer have completed,
     * because the pool does not track them. The call does nothing if the lease holds no buffer.
     */
    @Override
    void close();
}
