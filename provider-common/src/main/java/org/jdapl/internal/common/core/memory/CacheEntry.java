package org.jdapl.internal.common.core.memory;

import java.util.Set;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jspecify.annotations.Nullable;

/** A registered range of a buffer. The cache changes the entry's fields under its own lock. */
final class CacheEntry {
    /**
     * A bit above the privileges, for a read-only view that is looked up by address. It keeps such a view from finding
     * a region that can write its memory.
     */
    static final int READ_ONLY = 1 << 4;

    private final LruRegistrationCache cache;

    final int privileges;
    final boolean byAddress;

    // These are addresses, or else indexes of the buffer.
    final long start;
    final long end;

    final DatLmr region;

    /** Set before the entry is in any table. */
    @SuppressWarnings("NullAway.Init")
    BufferEntries owner;

    /** How many acquisitions have yet to be released. */
    long users = 1;

    /** Whether a later acquisition can find this entry. If not, the entry is closed when its last user releases it. */
    boolean indexed;

    /** Whether the entry counts towards the cache's limits, as it does from being indexed until it is closed. */
    boolean counted;

    // The neighbours in the LRU list, while the entry is idle.
    @Nullable
    CacheEntry older;

    @Nullable
    CacheEntry newer;

    CacheEntry(LruRegistrationCache cache, ZoneContext zone, BufferRange range, RegionMemory memory) {
        assert cache.holdsControlLock();
        this.cache = cache;

        privileges = range.bits();
        byAddress = range.isByAddress();
        start = range.startInKey();
        end = range.endInKey();
        region = DatLmr.create(zone, cache, memory, range.privileges(), this);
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

    void regionFreed() {
        cache.regionFreed(this);
    }

    void count(Counter counter, long amount) {
        cache.count(counter, amount);
    }

    boolean serves(int wanted, long offset, int length) {
        return privileges == wanted && offset >= start && length >= 0 && length <= end - offset;
    }

    private static int bitIfIn(Set<Privilege> privileges, Privilege privilege) {
        return privileges.contains(privilege) ? WindowBinding.bitOf(privilege) : 0;
    }
}
