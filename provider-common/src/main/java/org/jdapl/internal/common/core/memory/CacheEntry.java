package org.jdapl.internal.common.core.memory;

import java.util.Set;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jspecify.annotations.Nullable;

/** A registered range of a buffer. Guarded by its cache's lock. */
public final class CacheEntry {
    public final LruRegistrationCache cache;
    final BufferEntries owner;
    final int privileges;
    final int start;
    final int end;
    final DatLmr region;

    /** How many acquisitions have yet to be released. */
    long users = 1;

    /** Whether a later acquisition can find it. If not, it is closed when its last user lets go. */
    boolean indexed;

    /** Whether it counts towards the limits, as it does if it has ever been listed. */
    boolean counted;

    // Its neighbours among the idle ones
    @Nullable
    CacheEntry older;

    @Nullable
    CacheEntry newer;

    /** With the control lock. */
    CacheEntry(LruRegistrationCache cache, BufferEntries owner, Set<Privilege> privileges, int start, int end) {
        this.cache = cache;
        this.owner = owner;
        this.privileges = bitsOf(privileges);
        this.start = start;
        this.end = end;
        region = new DatLmr(
                cache.zone,
                RegionMemory.register(cache.zone, owner.buffer, start, end - start, privileges),
                privileges,
                this);
        region.dependOn(cache);
    }

    /** Has no loop, since an iterator would be garbage. */
    static int bitsOf(Set<Privilege> privileges) {
        return bitIfIn(privileges, Privilege.LOCAL_WRITE)
                | bitIfIn(privileges, Privilege.REMOTE_READ)
                | bitIfIn(privileges, Privilege.REMOTE_WRITE)
                | bitIfIn(privileges, Privilege.REMOTE_ATOMIC);
    }

    boolean serves(int wanted, int offset, int length) {
        return privileges == wanted && offset >= start && length > 0 && length <= end - offset;
    }

    private static int bitIfIn(Set<Privilege> privileges, Privilege privilege) {
        return privileges.contains(privilege) ? WindowBinding.bitOf(privilege) : 0;
    }
}
