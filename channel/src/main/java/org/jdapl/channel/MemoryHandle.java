package org.jdapl.channel;

import java.nio.ByteBuffer;
import org.jdapl.internal.channel.rdma.ExposureKey;
import org.jspecify.annotations.Nullable;

/**
 * Identifies memory that a peer has {@linkplain Exposed exposed}. The owner of the memory encodes the handle with
 * {@link #toBytes} and sends it, and the receiver decodes it with {@link #from}. A handle is valid only on the
 * connection on which the memory was exposed. Immutable.
 */
public final class MemoryHandle {
    private final ExposureKey key;

    MemoryHandle(ExposureKey key) {
        this.key = key;
    }

    /**
     * Decodes a handle at a buffer's position, and moves the position past the handle. So a message can hold other data
     * before and after a handle.
     *
     * @throws IllegalArgumentException if the bytes are not a valid handle, or are in a later version of the format
     */
    public static MemoryHandle from(ByteBuffer bytes) {
        return new MemoryHandle(ExposureKey.decode(bytes));
    }

    /** Encodes this handle for a message, usually in 57 bytes. */
    public byte[] toBytes() {
        return key.encode();
    }

    /** Returns the length of the exposed memory in bytes. */
    public long length() {
        return key.length();
    }

    /** Returns whether the handle allows only reads, or reads and writes. */
    public Access access() {
        return key.writable() ? Access.READ_WRITE : Access.READ;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MemoryHandle that && key.equals(that.key);
    }

    @Override
    public int hashCode() {
        return key.hashCode();
    }

    @Override
    public String toString() {
        return "handle of " + length() + " bytes with the access " + access();
    }

    ExposureKey key() {
        return key;
    }
}
