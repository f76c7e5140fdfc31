package org.jdapl.dat;

import java.nio.ByteBuffer;
import java.util.Set;

/**
 * Memory that is registered with an adapter, so that operations can use it (C's local memory region, LMR). Get a region
 * from a {@link ProtectionZone} or a {@link RegistrationCache}. All offsets are in bytes from the start of the region.
 *
 * <p>The {@code get} and {@code put} accessors use the machine's byte order, check their range, allocate nothing and
 * need no {@link Privilege}. If the region maps a file that has been truncated, an access to the missing part throws
 * {@link InternalError}. As with any mapped buffer, that error may be thrown after the accessor has returned.
 *
 * <p>Closing a region ({@code dat_lmr_free}) revokes all access to it. An operation that still needs the region fails,
 * and breaks its connection. Some devices finish an operation that they have begun, so let your operations on a
 * registered buffer complete before you reuse it. A buffer from {@link #view} stays safe to access after the close. If
 * the region was allocated or mapped, however, the buffer does not show the region's contents any more.
 *
 * <p>A region from a {@link RegistrationCache} is different: each close releases one acquisition, so close such a
 * region only once for each acquisition.
 */
public interface LocalMemoryRegion extends DatObject {
    /** Returns the zone that this region belongs to. */
    ProtectionZone zone();

    /** Returns the size in bytes. */
    long length();

    /** Returns the privileges that this region was created with. */
    Set<Privilege> privileges();

    /** Tells whether this region is a read-only file or buffer. The accessors that write throw on such a region. */
    boolean isReadOnly();

    /**
     * Tells whether this is the memory of a device such as a GPU, which jdapl accesses only through the RDMA card. The
     * accessors and views of such a region throw {@code MODEL_NOT_SUPPORTED}. You cannot bind a window to the region,
     * or receive the header of a datagram into it.
     */
    default boolean isDeviceMemory() {
        return false;
    }

    /**
     * Returns the address, length and key that a peer needs to access this region. The region's privileges decide what
     * the peer may do. For a region from a {@link RegistrationCache}, use {@link #remote(long, long)} instead.
     */
    RemoteRegion remote();

    /**
     * Returns the address, length and key that a peer needs to access a part of this region. As with a
     * {@linkplain RemoteRegion#slice slice}, the key may give access to more than that part.
     */
    RemoteRegion remote(long offset, long length);

    /**
     * Returns a buffer that shares the memory of a part of this region. Like every new {@code ByteBuffer}, the buffer
     * starts as big-endian, whereas the region's accessors use the machine's byte order.
     */
    ByteBuffer view(long offset, int length);

    /**
     * Returns a {@code java.lang.foreign.MemorySegment} over the whole region, whatever its size. Like a buffer from
     * {@link #view}, the segment stays safe to access after the region is closed.
     *
     * @param type must be {@code MemorySegment.class}. The signature is generic because jdapl is compiled for Java 17,
     *     which lacks that class
     * @throws DatException {@code MODEL_NOT_SUPPORTED} before Java 22
     */
    default <S> S asSegment(Class<S> type) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot make a MemorySegment");
    }

    /**
     * Returns the offset in this region that corresponds to a buffer's position. The buffer must be a direct buffer
     * over this region's memory. This method allocates nothing.
     *
     * @throws DatException {@code INVALID_PARAMETER} unless all bytes from the buffer's position to its limit are in
     *     this region
     */
    default long offsetOf(ByteBuffer view) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot look buffers up by address");
    }

    /** Reads a byte. */
    byte getByte(long offset);

    /** Writes a byte. */
    void putByte(long offset, byte value);

    /** Reads an int. */
    int getInt(long offset);

    /** Writes an int. */
    void putInt(long offset, int value);

    /** Reads a long. */
    long getLong(long offset);

    /** Writes a long. */
    void putLong(long offset, long value);

    /**
     * Reads a byte with acquire ordering: no later read is reordered before this read. Use the acquire methods when you
     * poll memory that a peer writes.
     */
    byte getByteAcquire(long offset);

    /** Writes a byte with release ordering: no earlier write is reordered after this write. */
    void putByteRelease(long offset, byte value);

    /** Reads an int with {@linkplain #getByteAcquire acquire ordering}. The address must be a multiple of 4. */
    int getIntAcquire(long offset);

    /** Writes an int with {@linkplain #putByteRelease release ordering}. The address must be a multiple of 4. */
    void putIntRelease(long offset, int value);

    /** Reads a long with {@linkplain #getByteAcquire acquire ordering}. The address must be a multiple of 8. */
    long getLongAcquire(long offset);

    /** Writes a long with {@linkplain #putByteRelease release ordering}. The address must be a multiple of 8. */
    void putLongRelease(long offset, long value);

    /** Fills an array from the region. */
    default void get(long offset, byte[] target) {
        get(offset, target, 0, target.length);
    }

    /** Copies bytes from the region into a part of an array. */
    void get(long offset, byte[] target, int targetOffset, int length);

    /** Copies an array into the region. */
    default void put(long offset, byte[] source) {
        put(offset, source, 0, source.length);
    }

    /** Copies a part of an array into the region. */
    void put(long offset, byte[] source, int sourceOffset, int length);

    /** Fills a buffer from its position to its limit with bytes of the region, and moves the position to the limit. */
    default void get(long offset, ByteBuffer target) {
        int position = target.position();
        int length = target.remaining();
        get(offset, target, position, length);
        target.position(position + length);
    }

    /**
     * Copies bytes from the region into a part of a heap or direct buffer, without changing the buffer's position. The
     * buffer may be a view of the same memory.
     *
     * @throws DatException {@code INVALID_PARAMETER} if the part ends beyond the buffer's limit, if the buffer is
     *     read-only, or if the buffer's {@code Arena} is closed or is confined to another thread
     */
    default void get(long offset, ByteBuffer target, int index, int length) {
        target.put(index, view(offset, length), 0, length);
    }

    /** Copies a buffer from its position to its limit into the region, and moves the position to the limit. */
    default void put(long offset, ByteBuffer source) {
        int position = source.position();
        int length = source.remaining();
        put(offset, source, position, length);
        source.position(position + length);
    }

    /**
     * Copies a part of a heap or direct buffer into the region, without changing the buffer's position. The buffer may
     * be read-only, and may be a view of the same memory.
     *
     * @throws DatException {@code INVALID_PARAMETER} if the part ends beyond the buffer's limit, or if the buffer's
     *     {@code Arena} is closed or is confined to another thread
     */
    default void put(long offset, ByteBuffer source, int index, int length) {
        view(offset, length).put(0, source, index, length);
    }

    /**
     * Copies bytes from a region of the same provider into this region. The source may be this region itself, and the
     * two ranges may overlap.
     */
    void put(long offset, LocalMemoryRegion source, long sourceOffset, long length);

    /** Sets each byte of a range to one value. */
    void fill(long offset, long length, byte value);
}
