package org.jdapl.channel;

import java.nio.ByteBuffer;
import org.jdapl.internal.channel.rdma.Exposure;
import org.jspecify.annotations.Nullable;

/**
 * A buffer or a file that the peer of one channel may read, and perhaps write, with no help from this application.
 * Create an exposure with {@link MessageChannel#expose(ByteBuffer, Access)}, and send its {@link #handle} to the peer
 * in a message. The peer passes the handle to {@link MessageChannel#read} and {@link MessageChannel#write}. The peer's
 * access ends when this object is closed or the connection ends.
 */
public final class Exposed implements AutoCloseable {
    private final Exposure exposure;
    private final @Nullable ByteBuffer bytes;

    Exposed(Exposure exposure, @Nullable ByteBuffer bytes) {
        this.exposure = exposure;
        this.bytes = bytes;
    }

    /** Returns the handle that the peer needs to read or write this memory. */
    public MemoryHandle handle() {
        requireOpen();
        return new MemoryHandle(exposure.key());
    }

    /**
     * Returns a new buffer that shares the exposed bytes.
     *
     * <p>Memory from {@link MessageChannel#exposeNew} is freed when this object or the channel is closed, or when a
     * reconnecting channel has passed a {@linkplain GapException gap}. Buffers of freed memory read as zeros.
     *
     * @throws IllegalStateException if a file is exposed, or if the memory has been withdrawn
     */
    public ByteBuffer buffer() {
        requireOpen();
        if (bytes == null) {
            throw new IllegalStateException("buffer() is not available, because this exposure is a file");
        }
        return bytes.duplicate();
    }

    /**
     * Withdraws the memory. Once this call returns, the peer can no longer reach the memory. The peer's later reads and
     * writes of the memory fail, but the channel stays usable.
     *
     * <p>The call waits for jdapl in the peer's process to finish the transfers that it has begun, and to confirm that.
     * If no confirmation comes within two seconds, for example because that process is stopped, the memory is withdrawn
     * anyway. A late transfer may then break the channel.
     */
    @Override
    public void close() {
        exposure.close();
    }

    @Override
    public String toString() {
        return "exposed memory of " + exposure.key().length() + " bytes";
    }

    private void requireOpen() {
        if (exposure.isRevoked()) {
            throw new IllegalStateException("this " + this + " has been withdrawn");
        }
    }
}
