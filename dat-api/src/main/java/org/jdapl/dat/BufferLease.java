package org.jdapl.dat;

import java.nio.ByteBuffer;

/**
 * The use of one buffer of a {@link BufferPool}. The pool never gives a lease object to a second caller, so closing it
 * twice cannot release another caller's buffer. Any thread may close it.
 *
 * <p>While a lease holds no buffer, and once its pool is closed, its accessors throw {@code INVALID_HANDLE}. They
 * allocate nothing.
 */
public interface BufferLease extends AutoCloseable {
    /** Returns the region that all buffers of the pool lie in. Closing it closes the pool. */
    LocalMemoryRegion region();

    /** Returns the offset of this buffer in the region, which is a multiple of 64. */
    long offset();

    /**
     * Returns a view of exactly this buffer. Each acquisition clears its position and limit and makes it big-endian,
     * but leaves the bytes as they are. The next holder gets the same object, so do not use it after the close.
     */
    ByteBuffer buffer();

    /** Returns the buffer, whose operations have completed, to the pool. It does nothing if the lease holds none. */
    @Override
    void close();
}
