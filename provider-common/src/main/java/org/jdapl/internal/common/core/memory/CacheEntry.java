package org.jdapl.internal.common.core.memory;

import java.util.Set;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jspecify.annotations.Nullable;

/** A registered range of a buffer. The cache changes the entry's fields under its own lock. */
final class CacheEntry {
    private final LruRegistrationCache cache;
    final BufferEntries owner;
    final int privileges;
    final int start;
    final int end;
    final DatLmr region;

    /** How many acquisitions have yet to be released. */
    long users = 1;

    /** Whether a later acquisition can find this entry. If not, the entry is closed when its last user releases it. */
    boolean indexed;

    /** Whether the entry counts towards the cache's limits, as it does if it has ever been indexed. */
    boolean counted;

    // The neighbours in the LRU list, while the entry is idle.
    @Nullable
    CacheEntry older;

    @Nullable
    CacheEntry newer;

    /** Registers the range. */
    CacheEntry(
            LruRegistrationCache cache,
            ZoneContext zone,
            BufferEntries owner,
            Set<Privilege> privileges,
            int start,
            int end) {
        assert cache.holdsControlLock();
        this.cache = cache;
        this.owner = owner;
        this.privileges = bitsOf(privileges);
        this.start = start;
        this.end = end;
        region = new DatLmr(
                zone, RegionMemory.register(zone, owner.buffer, start, end - start, privileges), privileges, this);
        region.dependOn(cache);
    }

    /** Converts privileges to bits without a loop, because an iterator would be an allocation on the data path. */
    static int bitsOf(Set<Privilege> privileges) {
        return bitIfIn(privileges, Privilege.LOCAL_WRITE)
                | bitIfIn(privileges, Privilege.REMOTE_READ)
                | bitIfIn(privileges, Privilege.REMOTE_WRITE)
                | bitIfIn(privileges, Privilege.REMOTE_ATOMIC);
    }

    boolean belongsTo(LruRegistrationCache other) {
        return cache == other;
    }

    boolean keepsRemoteAccess() {
        return cache.options().keepsRemoteAccess();
    }

    boolean tryRelease() {
        return cache.tryRelease(this);
    }

    void regionClosing() {
        cache.regionClosing(this);
    }

    void count(Counter counter, long amount) {
        cache.count(counter, amount);
    }

    boolean serves(int wanted, int offset, int length) {
        return privileges == wanted && offset >= start && length > 0 && length <= end - offset;
    }

    private static int bitIfIn(Set<Privilege> privileges, Privilege privilege) {
        return privileges.contains(privilege) ? WindowBinding.bitOf(privilege) : 0;
    }
}
