package org.jdapl.dat;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Memory of a peer, as the target of RDMA writes and the source of RDMA reads. Immutable. */
public final class RemoteRegion {
    /** The size of DAT's RMR triplet: a 64-bit address, a 32-bit length and a 32-bit key, in network order. */
    public static final int TRIPLET_BYTES = 16;

    private static final long MAX_TRIPLET_LENGTH = 0xffff_ffffL;

    private final long address;
    private final long length;
    private final int key;

    private RemoteRegion(long address, long length, int key) {
        this.address = address;
        this.length = length;
        this.key = key;
    }

    /** Builds a region from its parts, for protocols with an encoding of their own. The key is C's RMR context. */
    public static RemoteRegion of(long address, long length, int key) {
        if (length < 0) {
            throw new DatException(ReturnType.INVALID_PARAMETER, "a remote region cannot have the length " + length);
        }
        return new RemoteRegion(address, length, key);
    }

    /** Decodes the triplet at the start of the bytes. What follows it, such as padding, is ignored. */
    public static RemoteRegion fromTriplet(byte[] bytes) {
        if (bytes.length < TRIPLET_BYTES) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER, "a triplet has " + TRIPLET_BYTES + " bytes, not " + bytes.length);
        }
        ByteBuffer triplet = ByteBuffer.wrap(bytes);
        return new RemoteRegion(triplet.getLong(), Integer.toUnsignedLong(triplet.getInt()), triplet.getInt());
    }

    /**
     * Encodes this region as a triplet, which C peers understand.
     *
     * @throws DatException {@code LENGTH_ERROR} for 4 GiB or more
     */
    public byte[] toTriplet() {
        if (length > MAX_TRIPLET_LENGTH) {
            throw new DatException(
                    ReturnType.LENGTH_ERROR,
                    "a triplet holds a length of at most " + MAX_TRIPLET_LENGTH + ", not " + length
                            + "; slice the region");
        }
        return ByteBuffer.allocate(TRIPLET_BYTES)
                .putLong(address)
                .putInt((int) length)
                .putInt(key)
                .array();
    }

    /** Returns a part of this region. That guards against mistakes only: the key still covers the whole. */
    public RemoteRegion slice(long offset, long length) {
        if (offset < 0 || length < 0 || offset > this.length - length) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER, length + " bytes at offset " + offset + " lie outside " + this);
        }
        return new RemoteRegion(address + offset, length, key);
    }

    /** Returns the address of the first byte, in the peer's address space. */
    public long address() {
        return address;
    }

    /** Returns the size in bytes. */
    public long length() {
        return length;
    }

    /** Returns the key that the peer's device checks. */
    public int key() {
        return key;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RemoteRegion that
                && address == that.address
                && length == that.length
                && key == that.key;
    }

    @Override
    public int hashCode() {
        return (Long.hashCode(address) * 31 + Long.hashCode(length)) * 31 + key;
    }

    @Override
    public String toString() {
        return "remote region of " + length + " bytes at 0x" + Long.toHexString(address) + " with key 0x"
                + Integer.toHexString(key);
    }
}
