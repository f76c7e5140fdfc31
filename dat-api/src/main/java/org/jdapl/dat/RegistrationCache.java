package org.jdapl.dat;

import java.nio.ByteBuffer;
import java.util.Set;

/**
 * A cache of memory registrations for direct buffers. Registering memory is slow, so use a cache if you repeatedly
 * transfer data in buffers that other code has allocated. A cache is thread-safe. Closing the cache closes all its
 * regions, including those that are still acquired.
 *
 * <pre>{@code
 * LocalMemoryRegion region = cache.acquire(buffer, 4096, 100);
 * endpoint.postSend(region, 4096, 100, cookie);
 * // ... once the send has completed:
 * cache.release(region);
 * }</pre>
 *
 * <p>{@code acquire} looks a buffer up by object identity, so each slice or duplicate counts as a different buffer.
 * Pass the buffer that owns the memory. If you only have a new view of the memory each time, use
 * {@link #acquireByAddress(ByteBuffer, Set)}.
 *
 * <p>The cache keeps a buffer from being garbage-collected until the buffer is evicted or {@linkplain #invalidate
 * invalidated}. Closing a buffer's {@code Arena} invalidates the buffer.
 */
public interface RegistrationCache extends DatObject {
    /** Returns the zone that the cache's regions belong to. */
    ProtectionZone zone();

    /** Returns the options that this cache was created with. */
    CacheOptions options();

    /**
     * Acquires a range as {@link #acquire(ByteBuffer, int, int, Set)} does, for local use only. You can send from the
     * range and, unless the buffer is read-only, receive into it. Peers get no access.
     */
    LocalMemoryRegion acquire(ByteBuffer buffer, int offset, int length);

    /**
     * Returns a region that covers a range of a direct buffer, with exactly the given privileges. The buffer's position
     * and limit are ignored, and the range may be empty. A cache hit allocates nothing and makes no native call.
     *
     * <p><b>The region's offsets are the buffer's indexes</b>, so post with the same offset that you pass to this
     * method. A post outside the acquired range may be refused.
     *
     * <p>To give a peer access, use {@link LocalMemoryRegion#remote(long, long)}. Unless
     * {@link CacheOptions#keepsRemoteAccess} is set, a range with a remote privilege is not cached: it gets a
     * registration of its own, which ends when you release the region.
     *
     * @throws DatException {@code INSUFFICIENT_RESOURCES} if the range cannot be registered even after all released
     *     ranges are evicted
     */
    LocalMemoryRegion acquire(ByteBuffer buffer, int offset, int length, Set<Privilege> privileges);

    /**
     * Acquires a view as {@link #acquireByAddress(ByteBuffer, Set)} does, for local use only. You can send from the
     * view and, unless the view is read-only, receive into it. Peers get no access.
     */
    default LocalMemoryRegion acquireByAddress(ByteBuffer view) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot look buffers up by address");
    }

    /**
     * Returns a region that covers a direct buffer from its position to its limit, with exactly the given privileges.
     * The lookup is by memory address: it is a hit if this method has cached the same memory through any buffer object.
     * Use this method for views that are new each time, such as those of Netty's {@code nioBuffer()}. A hit allocates
     * nothing. Remote privileges and releases work as for {@code acquire}.
     *
     * <p><b>The region may start before the view</b>, so post with the offset from {@link LocalMemoryRegion#offsetOf}.
     *
     * <p><b>Call {@link #invalidate} before the memory is freed explicitly</b>, as Netty frees its buffers. Otherwise a
     * later buffer at the same address hits the stale registration, and an RDMA card transfers the old pages without
     * reporting an error. This is not needed for memory that the garbage collector or an {@code Arena} frees.
     *
     * @throws DatException {@code INSUFFICIENT_RESOURCES} if the range cannot be registered even after all released
     *     ranges are evicted
     */
    default LocalMemoryRegion acquireByAddress(ByteBuffer view, Set<Privilege> privileges) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot look buffers up by address");
    }

    /**
     * Releases one acquisition of a region. Call this method only after your operations on the region have completed.
     *
     * <p>Several callers may have acquired the same region object, and each must release it exactly once. Closing the
     * region also releases it, so call either this method or {@code close}, but not both. An extra call would release
     * another caller's acquisition.
     *
     * @throws DatException {@code INVALID_STATE} if the region has already been released as often as it was acquired
     */
    void release(LocalMemoryRegion region);

    /**
     * Closes all regions of a buffer, including acquired regions, and drops the cache's reference to the buffer. The
     * call also closes every region that was acquired by address and overlaps the buffer, regardless of the buffer's
     * position and limit. Call this method before you free a buffer explicitly.
     */
    void invalidate(ByteBuffer buffer);

    /** Evicts every entry that is not acquired. */
    void clear();

    /**
     * Returns this cache's hits, misses, merges, evictions, registrations and pinned bytes, even after it is closed.
     */
    Counters counters();
}
