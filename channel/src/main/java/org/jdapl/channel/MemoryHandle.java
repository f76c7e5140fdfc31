package org.jdapl.channel;

import java.nio.ByteBuffer;
import org.jdapl.internal.channel.rdma.ExposureKey;
import org.jspecify.annotations.Nullable;

/** Names memory that a peer has {@linkplain Exposed exposed}. It is valid only on that peer's connection. Immutable. */
public final class MemoryHandle {
    private final ExposureKey key;

    MemoryHandle(ExposureKey key) {
        this.key = key;
    }

    /**
     * Decodes a handle at a buffer's position, and moves the position past it, so a handle can be a part of a message.
     *
     * @throws IllegalArgumentException if the bytes are damaged, or of a later version
     */
    public static MemoryHandle from(ByteBuffer bytes) {
        return new MemoryHandle(ExposureKey.decode(bytes));
    }

    /** Encodes this handle for a message, usually in 57 bytes. */
    public byte[] toBytes() {
        return key.encode();
    }

    /** Returns the bytes that are exposed. */
    public long length() {
        return key.length();
    }

    /** Returns what may be done with them. */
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
