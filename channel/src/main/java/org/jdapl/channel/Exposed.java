package org.jdapl.channel;

import java.nio.ByteBuffer;
import org.jdapl.internal.channel.rdma.Exposure;
import org.jspecify.annotations.Nullable;

/**
 * A buffer or a file that the peer of one channel can reach. Send the peer its {@link #handle}. It ends when it is closed, and
 * with its connection.
 */
public final class Exposed implements AutoCloseable {
    private final Exposure exposure;
    private final @Nullable ByteBuffer bytes;

    Exposed(Exposure exposure, @Nullable ByteBuffer bytes) {
        this.exposure = exposure;
        this.bytes = bytes;
    }

    /** Returns what the peer needs to read or write this memory. */
    public MemoryHandle handle() {
        requireOpen();
        return new MemoryHandle(exposure.key());
    }

    /**
     * Returns a new buffer over the exposed bytes. Memory from {@link MessageChannel#exposeNew} is freed when this object or
     * the channel is closed, or the channel has passed a gap, and its buffers then show zeros.
     *
     * @throws IllegalStateException for a file
     */
    public ByteBuffer buffer() {
        requireOpen();
        if (bytes == null) {
            throw new IllegalStateException("an exposed file has no buffer");
        }
        return bytes.duplicate();
    }

    /**
     * Withdraws the memory. On return the peer can no longer reach it, and the peer's later reads and writes of it fail alone.
     * For that, the peer's library must finish the transfers that it has begun, and answer. If it does not within two seconds,
     * as when its process is stopped, the memory is withdrawn all the same, and a late transfer may break the channel.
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
