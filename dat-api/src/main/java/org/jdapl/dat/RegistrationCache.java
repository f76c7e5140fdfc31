package org.jdapl.dat;

import java.nio.ByteBuffer;
import java.util.Set;

/**
 * Keeps registrations of direct buffers, for a program that sends from buffers which it did not allocate for that. It is
 * thread-safe. Closing it closes all its regions, acquired ones too.
 *
 * <pre>{@code
 * LocalMemoryRegion region = cache.acquire(buffer, 4096, 100);
 * endpoint.postSend(region, 4096, 100, cookie);
 * // ... once the send has completed:
 * cache.release(region);
 * }</pre>
 *
 * <p>{@code acquire} knows a buffer by its identity, so pass the one that owns the memory: each slice or duplicate counts
 * as another buffer. If you get a new view each time, use {@link #acquireByAddress(ByteBuffer, Set)}. The cache keeps a
 * buffer alive until it is evicted or {@linkplain #invalidate invalidated}. Closing a buffer's {@code Arena} invalidates
 * it.
 */
public interface RegistrationCache extends DatObject {
    /** Returns the zone of its regions. */
    ProtectionZone zone();

    /** Returns the options that this cache was created with. */
    CacheOptions options();

    /** Acquires a range for sending and, unless the buffer is read-only, for receiving. Peers get no access. */
    LocalMemoryRegion acquire(ByteBuffer buffer, int offset, int length);

    /**
     * Returns a region in which a range of a direct buffer is registered, with exactly these privileges. The buffer's
     * position and limit play no part, and the range may be empty. A hit allocates nothing and makes no native call.
     *
     * <p><b>The region's offsets are the buffer's indexes</b>, so post with the offset that was given here; a post
     * outside the range may be refused. For a peer, use {@link LocalMemoryRegion#remote(long, long)}. A range with a
     * remote privilege gets a registration of its own, which ends at its release, unless
     * {@link CacheOptions#keepsRemoteAccess} is set.
     *
     * @throws DatException {@code INSUFFICIENT_RESOURCES} if the range cannot be registered even with all released
     *     ranges evicted
     */
    LocalMemoryRegion acquire(ByteBuffer buffer, int offset, int length, Set<Privilege> privileges);

    /** Acquires by address for sending and, unless the view is read-only, for receiving. Peers get no access. */
    default LocalMemoryRegion acquireByAddress(ByteBuffer view) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot look buffers up by address");
    }

    /**
     * Returns a region in which a direct buffer is registered from its position to its limit, with exactly these
     * privileges. It hits if this method has cached the same memory through any buffer, so it suits views that are new
     * each time. A hit allocates nothing. Remote privileges and releases work as for {@code acquire}.
     *
     * <p><b>The region may start before the view</b>, so post with {@link LocalMemoryRegion#offsetOf}.
     *
     * <p><b>Call {@link #invalidate} before the memory is freed by force</b>, as Netty frees its buffers. Otherwise a
     * later buffer at the same address hits the old registration, and a card transfers the old pages with no error.
     * Memory that the collector or an {@code Arena} frees needs no such care.
     *
     * @throws DatException {@code INSUFFICIENT_RESOURCES} if the range cannot be registered even with all released
     *     ranges evicted
     */
    default LocalMemoryRegion acquireByAddress(ByteBuffer view, Set<Privilege> privileges) {
        throw new DatException(
                ReturnType.MODEL_NOT_SUPPORTED, "the provider of " + this + " cannot look buffers up by address");
    }

    /**
     * Ends one acquisition, whose operations have completed. Several callers may have been given the same region, and
     * each releases it once. Closing the region does the same, so do one or the other: an extra call releases another
     * caller's acquisition.
     *
     * @throws DatException {@code INVALID_STATE} if the region has been released as often as it was acquired
     */
    void release(LocalMemoryRegion region);

    /**
     * Closes all regions of a buffer, even acquired regions, and drops the reference to the buffer. It also closes
     * every region that was acquired by address and overlaps the buffer, whatever the buffer's position and limit. Call
     * this before freeing a buffer by force.
     */
    void invalidate(ByteBuffer buffer);

    /** Evicts every entry that is not acquired. */
    void clear();

    /**
     * Returns this cache's hits, misses, merges, evictions, registrations and pinned bytes, even after it is closed.
     */
    Counters counters();
}
