package org.jdapl.dat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * An immutable description of memory in a peer, for use in RDMA writes, RDMA reads and atomic operations. It consists
 * of an address, a length and a <em>key</em>, which the peer's device checks before it allows an access.
 *
 * <p>The owner of the memory calls {@link LocalMemoryRegion#remote()}, encodes the result with {@link #pack}, and sends
 * the bytes in a message or as private data. The other side decodes the bytes with {@link #unpack(byte[])}. With a C
 * program, use {@link #toTriplet} and {@link #fromTriplet} instead.
 *
 * <p>A very large region is registered in <em>chunks</em>, each with a key of its own. You need not split an operation
 * at chunk boundaries, because the post does that.
 */
public final class RemoteRegion {
    /**
     * The size of a triplet, DAT's encoding of a remote memory region (RMR). A triplet has a 64-bit address, a 32-bit
     * length and a 32-bit key, in network byte order.
     */
    public static final int TRIPLET_BYTES = 16;

    /** The maximum number of chunks in a region. */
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

    /**
     * Builds a region from its parts, for protocols that have an encoding of their own. C calls the key the RMR
     * context.
     */
    public static RemoteRegion of(long address, long length, int key) {
        requireLength(length);
        return new RemoteRegion(address, length, 0, new int[] {key}, OptionalInt.empty());
    }

    /**
     * Builds a region that has a key for each chunk. This method is meant for providers.
     *
     * @param chunkSize a power of two, at least 4096. A new chunk starts at each address that is a multiple of this
     *     size
     * @param keys one key for each chunk that the region overlaps
     */
    public static RemoteRegion ofChunks(long address, long length, long chunkSize, int... keys) {
        requireLength(length);
        if (chunkSize < LEAST_CHUNK || Long.bitCount(chunkSize) != 1) {
            throw invalid(
                    "the chunk size is " + chunkSize + ", but must be a power of two and at least " + LEAST_CHUNK);
        }
        int shift = Long.numberOfTrailingZeros(chunkSize);
        long chunks = chunksOf(address, length, shift);
        if (chunks != keys.length || chunks > MAX_CHUNKS) {
            throw invalid("the region has " + chunks + " chunks and " + keys.length
                    + " keys, but must have one key for each chunk, and at most " + MAX_CHUNKS + " chunks");
        }
        return new RemoteRegion(address, length, shift, keys.clone(), OptionalInt.empty());
    }

    /**
     * Decodes a packed key, which is the result of {@link #pack}. Trailing zero bytes are allowed, because some
     * providers pad private data with zeros.
     *
     * @throws DatException {@code INVALID_PARAMETER} if the bytes are damaged, or have a later version of the format
     */
    public static RemoteRegion unpack(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        RemoteRegion region = unpack(buffer);
        while (buffer.hasRemaining()) {
            if (buffer.get() != 0) {
                throw PackedKey.damaged(
                        "nonzero bytes follow it; to decode a key inside a longer message, use unpack(ByteBuffer)");
            }
        }
        return region;
    }

    /**
     * Decodes the result of {@link #pack} at the buffer's position, and advances the position past it. Use this method
     * when the packed key is part of a longer message.
     */
    public static RemoteRegion unpack(ByteBuffer buffer) {
        return PackedKey.unpack(buffer);
    }

    /**
     * Decodes the triplet in the first 16 bytes, and ignores any further bytes, such as padding. A triplet has no
     * checksum, so any 16 bytes are accepted. If you pass the result of {@link #pack} by mistake, you get a wrong
     * region and no exception.
     */
    public static RemoteRegion fromTriplet(byte[] bytes) {
        if (bytes.length < TRIPLET_BYTES) {
            throw invalid("a triplet has " + TRIPLET_BYTES + " bytes, not " + bytes.length);
        }
        ByteBuffer triplet = ByteBuffer.wrap(bytes);
        return of(triplet.getLong(), Integer.toUnsignedLong(triplet.getInt()), triplet.getInt());
    }

    /**
     * Encodes this region as a <em>packed key</em>, which holds everything that a peer needs, with a format version and
     * a checksum. The result has 27 bytes for a region with one key, and 4 more for each further key.
     */
    public byte[] pack() {
        return PackedKey.pack(this);
    }

    /**
     * Encodes this region as a {@linkplain #TRIPLET_BYTES triplet}, the format that C peers understand.
     *
     * @throws DatException {@code LENGTH_ERROR} if the region has 4 GiB or more, or has several chunks
     */
    public byte[] toTriplet() {
        if (length > MAX_TRIPLET_LENGTH) {
            throw new DatException(
                    ReturnType.LENGTH_ERROR,
                    "a triplet holds a length of at most " + MAX_TRIPLET_LENGTH + ", not " + length
                            + "; encode the region with pack(), or slice it into shorter parts");
        }
        return ByteBuffer.allocate(TRIPLET_BYTES)
                .putLong(address)
                .putInt((int) length)
                .putInt(key())
                .array();
    }

    /**
     * Returns a part of this region. A slice guards against mistakes, but is not a security boundary, because its key
     * still gives access to the whole chunk or region. To restrict a peer to a range, use a {@link MemoryWindow}.
     */
    public RemoteRegion slice(long offset, long length) {
        requireInside(offset, length);
        int[] kept = Arrays.copyOfRange(keys, chunkAt(offset), chunkAt(offset + Math.max(0, length - 1)) + 1);
        return new RemoteRegion(address + offset, length, chunkShift, kept, atomicKey);
    }

    /** Returns a copy of this region with a separate key for atomic operations, which some devices need. */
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
                    "the " + this + " has no single key; encode the region with pack(),"
                            + " or slice it into single chunks with the lengths from bytesInChunk()");
        }
        return firstKey;
    }

    /** Returns the separate key for atomic operations, or empty if they use the ordinary key. */
    public OptionalInt atomicKey() {
        return atomicKey;
    }

    /** Returns the number of chunks, which is 1 for all but very large regions. */
    public int chunkCount() {
        return keys.length;
    }

    /** Returns the key of the chunk that contains the given offset. */
    public int keyAt(long offset) {
        requireInside(offset, 0);
        return chunkShift == 0 ? firstKey : keys[chunkAt(offset)];
    }

    /** Returns the number of bytes from an offset to the end of its chunk or of the region, whichever comes first. */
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
