package org.jdapl.dat;

import java.nio.ByteBuffer;
import java.util.Set;

/**
 * Registered memory (C's LMR). Offsets count from its start. The accessors use the machine's byte order, check their
 * range, allocate nothing and need no privilege. On a part of a mapped file that has been truncated they throw
 * {@link InternalError}, perhaps after they have returned, as any mapped buffer does.
 *
 * <p>Closing it ({@code dat_lmr_free}) revokes all access: operations that still need it fail, and break their
 * connection. Buffers from {@link #view} stay safe to touch, but no longer show allocated or mapped memory. Closing a
 * region of a {@link RegistrationCache} releases one acquisition, and so must not be repeated.
 */
public interface LocalMemoryRegion extends DatObject {
    /** Returns the zone that this region belongs to. */
    ProtectionZone zone();

    /** Returns the size in bytes. */
    long length();

    /** Returns the privileges that this region was created with. */
    Set<Privilege> privileges();

    /** Tells whether this is a read-only file or buffer, whose writing accessors throw. */
    boolean isReadOnly();

    /**
     * Tells whether this is the memory of a device such as a GPU, which only the card touches. The accessors and views
     * of such a region throw {@code MODEL_NOT_SUPPORTED}. It can have no window, and cannot take a datagram's header.
     */
    default boolean isDeviceMemory() {
        return false;
    }

    /**
     * Returns what a peer needs to reach this region, as far as its privileges allow. For a cache's region, use
     * {@link #remote(long, long)} instead.
     */
    RemoteRegion remote();

    /**
     * Returns what a peer needs to reach a part of this region. Like a {@linkplain RemoteRegion#slice slice}, its key
     * may cover more.
     */
    RemoteRegion remote(long offset, long length);

    /** Returns a buffer over a part of the region. Like every new buffer, it is big-endian until told otherwise. */
    ByteBuffer view(long offset, int length);

    /**
     * Returns a {@code java.lang.foreign.MemorySegment} over the whole region, whatever its size. Like a buffer from
     * {@link #view}, it stays safe to touch after the region is closed.
     *
     * @param type {@code MemorySegment.class}, which Java 17 cannot name
     * @throws DatException {@code MODEL_NOT_SUPPORTED} before Java 22
     */
    default <S> S asSegment(Class<S> type) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot make a MemorySegment");
    }

    /**
     * Returns the offset in this region of the position of a direct buffer that views its memory. This allocates
     * nothing.
     *
     * @throws DatException {@code INVALID_PARAMETER} unless the buffer lies in this region from its position to its
     *     limit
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

    /** Reads a byte before any later read. Use an acquiring read to spin on memory that a peer writes. */
    byte getByteAcquire(long offset);

    /** Writes a byte after all earlier writes. */
    void putByteRelease(long offset, byte value);

    /** Reads an int, whose address must be a multiple of 4, before any later read. */
    int getIntAcquire(long offset);

    /** Writes an int, whose address must be a multiple of 4, after all earlier writes. */
    void putIntRelease(long offset, int value);

    /** Reads a long, whose address must be a multiple of 8, before any later read. */
    long getLongAcquire(long offset);

    /** Writes a long, whose address must be a multiple of 8, after all earlier writes. */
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

    /** Fills a buffer from its position to its limit, and moves the position to the limit. */
    default void get(long offset, ByteBuffer target) {
        int position = target.position();
        int length = target.remaining();
        get(offset, target, position, length);
        target.position(position + length);
    }

    /**
     * Copies bytes from the region into a part of a heap or direct buffer, whose position stays as it is. The buffer
     * may be a view of the same memory.
     *
     * @throws DatException {@code INVALID_PARAMETER} if the part ends beyond the buffer's limit, if the buffer is
     *     read-only, or if its arena is closed or is confined to another thread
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
     * Copies a part of a heap or direct buffer, whose position stays as it is, into the region. The buffer may be
     * read-only, and may be a view of the same memory.
     *
     * @throws DatException {@code INVALID_PARAMETER} if the part ends beyond the buffer's limit, or if the buffer's
     *     arena is closed or is confined to another thread
     */
    default void put(long offset, ByteBuffer source, int index, int length) {
        view(offset, length).put(0, source, index, length);
    }

    /** Copies bytes from a region of the same provider, or from this one, where the two ranges may overlap. */
    void put(long offset, LocalMemoryRegion source, long sourceOffset, long length);

    /** Sets each byte of a range to one value. */
    void fill(long offset, long length, byte value);
}
