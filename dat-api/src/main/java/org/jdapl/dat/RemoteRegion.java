package org.jdapl.dat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Memory of a peer, as the target of RDMA writes and the source of RDMA reads. Immutable. Hand one to a peer with
 * {@link #pack}, or to a C program with {@link #toTriplet}.
 *
 * <p>A very large region is registered in chunks, each with a key of its own. A post handles the chunk boundaries
 * itself.
 */
public final class RemoteRegion {
    /** The size of DAT's RMR triplet: a 64-bit address, a 32-bit length and a 32-bit key, in network order. */
    public static final int TRIPLET_BYTES = 16;

    /** The most chunks in a region. */
    public static final int MAX_CHUNKS = 1 << 16;

    private static final long MAX_TRIPLET_LENGTH = 0xffff_ffffL;
    private static final long LEAST_CHUNK = 4096;

    private final long address;
    private final long length;
    private final int firstKey;

    /** The binary logarithm of the chunk size, or 0 if there is one key. */
    private final int chunkShift;

    private final int[] keys;
    private final OptionalInt atomicKey;

    private RemoteRegion(long address, long length, int chunkShift, int[] keys, OptionalInt atomicKey) {
        this.address = address;
        this.length = length;
        this.chunkShift = keys.length == 1 ? 0 : chunkShift;
        this.keys = keys;
        this.atomicKey = atomicKey;
        firstKey = keys[0];
    }

    /** Builds a region from its parts, for protocols with an encoding of their own. The key is C's RMR context. */
    public static RemoteRegion of(long address, long length, int key) {
        requireLength(length);
        return new RemoteRegion(address, length, 0, new int[] {key}, OptionalInt.empty());
    }

    /**
     * Builds a region of chunks, as a provider does.
     *
     * @param chunkSize a power of two, from 4096; a new chunk starts at each address that is a multiple of it
     * @param keys one for each chunk that the region touches
     */
    public static RemoteRegion ofChunks(long address, long length, long chunkSize, int... keys) {
        requireLength(length);
        if (chunkSize < LEAST_CHUNK || Long.bitCount(chunkSize) != 1) {
            throw invalid("the chunk size is " + chunkSize + ", but must be a power of two from " + LEAST_CHUNK);
        }
        int shift = Long.numberOfTrailingZeros(chunkSize);
        long chunks = chunksOf(address, length, shift);
        if (chunks != keys.length || chunks > MAX_CHUNKS) {
            throw invalid("the region has " + chunks + " chunks and " + keys.length
                    + " keys; there must be as many, and at most " + MAX_CHUNKS);
        }
        return new RemoteRegion(address, length, shift, keys.clone(), OptionalInt.empty());
    }

    /**
     * Decodes what {@link #pack} gave. Zeros may follow it, as they do in padded private data.
     *
     * @throws DatException {@code INVALID_PARAMETER} if the bytes are damaged, or of a later version
     */
    public static RemoteRegion unpack(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        RemoteRegion region = unpack(buffer);
        while (buffer.hasRemaining()) {
            if (buffer.get() != 0) {
                throw PackedKey.damaged("other bytes follow it");
            }
        }
        return region;
    }

    /**
     * Decodes a packed key that is a part of a message, at the buffer's position, and moves the position past the key.
     */
    public static RemoteRegion unpack(ByteBuffer buffer) {
        return PackedKey.unpack(buffer);
    }

    /** Decodes the triplet at the start of the bytes. What follows it, such as padding, is ignored. Any 16 bytes pass, a packed key's too. */
    public static RemoteRegion fromTriplet(byte[] bytes) {
        if (bytes.length < TRIPLET_BYTES) {
            throw invalid("a triplet has " + TRIPLET_BYTES + " bytes, not " + bytes.length);
        }
        ByteBuffer triplet = ByteBuffer.wrap(bytes);
        return of(triplet.getLong(), Integer.toUnsignedLong(triplet.getInt()), triplet.getInt());
    }

    /** Encodes all that a peer needs, with a version and a checksum: 27 bytes, and 4 more for each further key. */
    public byte[] pack() {
        return PackedKey.pack(this);
    }

    /**
     * Encodes this region as a triplet, which C peers understand.
     *
     * @throws DatException {@code LENGTH_ERROR} for 4 GiB or more, or several chunks
     */
    public byte[] toTriplet() {
        if (length > MAX_TRIPLET_LENGTH) {
            throw new DatException(
                    ReturnType.LENGTH_ERROR,
                    "a triplet holds a length of at most " + MAX_TRIPLET_LENGTH + ", not " + length
                            + "; pack the region, or slice it");
        }
        return ByteBuffer.allocate(TRIPLET_BYTES)
                .putLong(address)
                .putInt((int) length)
                .putInt(key())
                .array();
    }

    /**
     * Returns a part of this region. Slicing guards against mistakes only: a key still covers its whole chunk or
     * region.
     */
    public RemoteRegion slice(long offset, long length) {
        requireInside(offset, length);
        int[] kept = Arrays.copyOfRange(keys, chunkAt(offset), chunkAt(offset + Math.max(0, length - 1)) + 1);
        return new RemoteRegion(address + offset, length, chunkShift, kept, atomicKey);
    }

    /** Returns this region with another key for atomic operations, which some devices have. */
    public RemoteRegion withAtomicKey(int key) {
        return new RemoteRegion(address, length, chunkShift, keys, OptionalInt.of(key));
    }

    /** Returns the address of the first byte, in the peer's address space. */
    public long address() {
        return address;
    }

    /** Returns the size in bytes. */
    public long length() {
        return length;
    }

    /**
     * Returns the key that the peer's device checks.
     *
     * @throws DatException {@code LENGTH_ERROR} if there are several chunks
     */
    public int key() {
        if (chunkShift != 0) {
            throw new DatException(
                    ReturnType.LENGTH_ERROR,
                    "the " + this + " has no single key; pack it, or slice it at the ends that bytesInChunk gives");
        }
        return firstKey;
    }

    /** Returns the key that atomic operations use in place of the others, if there is one. */
    public OptionalInt atomicKey() {
        return atomicKey;
    }

    /** Returns the number of chunks, which is 1 for all but very large regions. */
    public int chunkCount() {
        return keys.length;
    }

    /** Returns the key of the chunk at an offset. */
    public int keyAt(long offset) {
        requireInside(offset, 0);
        return chunkShift == 0 ? firstKey : keys[chunkAt(offset)];
    }

    /** Returns the bytes from an offset to the end of its chunk or of the region. */
    public long bytesInChunk(long offset) {
        requireInside(offset, 0);
        long size = 1L << chunkShift;
        return chunkShift == 0 ? length - offset : Math.min(length - offset, size - ((address + offset) & (size - 1)));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RemoteRegion that
                && address == that.address
                && length == that.length
                && chunkShift == that.chunkShift
                && Arrays.equals(keys, that.keys)
                && atomicKey.equals(that.atomicKey);
    }

    @Override
    public int hashCode() {
        return (Long.hashCode(address) * 31 + Long.hashCode(length)) * 31 + firstKey;
    }

    @Override
    public String toString() {
        return "remote region of " + length + " bytes at 0x" + Long.toHexString(address)
                + (chunkShift == 0 ? " with key 0x" + Integer.toHexString(firstKey) : " in " + keys.length + " chunks");
    }

    int chunkShift() {
        return chunkShift;
    }

    static long chunksOf(long address, long length, int shift) {
        return (((address & ((1L << shift) - 1)) + Math.max(0, length - 1)) >>> shift) + 1;
    }

    /** The end of the region belongs to its last chunk. */
    private int chunkAt(long offset) {
        return chunkShift == 0 ? 0 : (int) chunksOf(address, Math.min(offset, length - 1) + 1, chunkShift) - 1;
    }

    private void requireInside(long offset, long size) {
        if ((offset | size) < 0 || offset > length - size) {
            throw invalid(size + " bytes at offset " + offset + " lie outside " + this);
        }
    }

    private static void requireLength(long length) {
        if (length < 0) {
            throw invalid("a remote region cannot have the length " + length);
        }
    }

    private static DatException invalid(String message) {
        return new DatException(ReturnType.INVALID_PARAMETER, message);
    }
}
