package org.jdapl.internal.common.core.memory;

import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Counters;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.core.base.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A registration cache that evicts the least recently used entry. A hit and most releases take only the cache's lock.
 * Whatever creates or closes a region takes the control lock first, and holds the cache's lock only while it changes
 * the tables.
 */
public final class LruRegistrationCache extends Resource implements RegistrationCache {
    private static final Set<Privilege> TO_SEND = Set.of();
    private static final Set<Privilege> TO_RECEIVE = Set.of(Privilege.LOCAL_WRITE);
    private static final int LOCAL_WRITE = CacheEntry.bitsOf(TO_RECEIVE);

    private final ZoneContext zone;
    private final AdapterContext adapter;

    private final CacheOptions options;
    private final QueueLock lock = new QueueLock();
    private final IdentityHashMap<ByteBuffer, BufferEntries> buffers = new IdentityHashMap<>();
    private final LruList idle = new LruList(lock);
    private long hits;

    // These three change under both the control lock and the cache's lock.
    private int entries;
    private long bytes;
    private long bufferBytes;

    /** All counts but the hits. The adapter gets each of these as it happens. */
    private final CounterSet counters = new CounterSet();

    /** A hit does not take the control lock, so the adapter asks for the hits when it needs them. */
    private final CounterSet.Source hitCounter = sum -> lock.run(() -> sum.add(Counter.CACHE_HITS, hits));

    public LruRegistrationCache(ZoneContext zone, CacheOptions options) {
        super(Kind.REGISTRATION_CACHE, zone.resource());
        Checks.range("maxEntries", options.maxEntries(), 0, Integer.MAX_VALUE);
        Checks.range("maxBytes", options.maxBytes(), 0, Long.MAX_VALUE);
        Checks.range("maxBufferBytes", options.maxBufferBytes(), 0, Long.MAX_VALUE);
        this.zone = zone;
        this.options = options;
        adapter = zone.adapter();
        adapter.addCounterSource(hitCounter);
    }

    @Override
    public ProtectionZone zone() {
        return zone.protectionZone();
    }

    @Override
    public CacheOptions options() {
        return options;
    }

    @Override
    public LocalMemoryRegion acquire(ByteBuffer buffer, int offset, int length) {
        boolean readOnly = buffer.isReadOnly();
        DatLmr region = hit(buffer, readOnly ? 0 : LOCAL_WRITE, offset, length);
        return region != null ? region : miss(buffer, offset, length, readOnly ? TO_SEND : TO_RECEIVE);
    }

    @Override
    public LocalMemoryRegion acquire(ByteBuffer buffer, int offset, int length, Set<Privilege> privileges) {
        DatLmr region = hit(Objects.requireNonNull(buffer, "buffer"), CacheEntry.bitsOf(privileges), offset, length);
        return region != null ? region : miss(buffer, offset, length, privileges);
    }

    @Override
    public void release(LocalMemoryRegion region) {
        CacheEntry entry = Objects.requireNonNull(region, "region") instanceof DatLmr ours ? ours.cacheEntry() : null;
        if (entry == null || !entry.belongsTo(this)) {
            throw new DatException(ReturnType.INVALID_HANDLE, region + " was not acquired from " + this);
        }
        if (!tryRelease(entry)) {
            throw new DatException(ReturnType.INVALID_STATE, region + " has been released as often as it was acquired");
        }
    }

    @Override
    public void invalidate(ByteBuffer buffer) {
        synchronized (control) {
            // Only a holder of the control lock changes the tables, so it may read them without the cache's lock.
            BufferEntries owner = buffers.get(Objects.requireNonNull(buffer, "buffer"));
            if (owner != null) {
                List<CacheEntry> all = owner.all();
                lock.run(() -> all.forEach(this::unindex));
                all.forEach(entry -> entry.region.closeNow());
            }
        }
    }

    @Override
    public void clear() {
        synchronized (control) {
            requireOpen();
            evictWhile(() -> true);
        }
    }

    @Override
    public Counters counters() {
        synchronized (control) {
            CounterSet sum = new CounterSet();
            counters.addCountsTo(sum);
            hitCounter.addCountsTo(sum);
            return sum.snapshot();
        }
    }

    /** Releases one acquisition of an entry, and returns false if there was none. */
    boolean tryRelease(CacheEntry entry) {
        boolean surplus;
        lock.lock();
        try {
            if (entry.users == 0) {
                return false;
            }
            if (--entry.users > 0) {
                return true;
            }
            if (entry.indexed) {
                idle.add(entry);
            }
            surplus = !entry.indexed || exceedsLimitsWith(0, 0);
        } finally {
            lock.unlock();
        }
        if (surplus) {
            trim(entry);
        }
        return true;
    }

    /** Counts both in this cache and in the adapter. */
    void count(Counter counter, long amount) {
        assert holdsControlLock();
        counters.add(counter, amount);
        adapter.count(counter, amount);
    }

    /** Removes an entry whose region is closing. */
    void regionClosing(CacheEntry entry) {
        assert holdsControlLock();
        lock.run(() -> {
            unindex(entry);
            entry.owner.remove(entry);
            if (entry.owner.isEmpty()) {
                buffers.remove(entry.owner.buffer);
            }
            account(entry, -1);
        });
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        adapter.removeCounterSource(hitCounter);
    }

    private @Nullable DatLmr hit(ByteBuffer buffer, int privileges, int offset, int length) {
        lock.lock();
        try {
            BufferEntries owner = buffers.get(buffer);
            CacheEntry entry = owner == null ? null : owner.find(privileges, offset, length);
            if (entry == null) {
                return null;
            }
            if (entry.users++ == 0) {
                idle.remove(entry);
            }
            hits++;
            return entry.region;
        } finally {
            lock.unlock();
        }
    }

    private DatLmr miss(ByteBuffer buffer, int offset, int length, Set<Privilege> asked) {
        Set<Privilege> privileges = EnumSet.noneOf(Privilege.class);
        privileges.addAll(asked);
        int bits = CacheEntry.bitsOf(privileges);
        synchronized (control) {
            requireOpen();
            RegionMemory.requireRegistrable(buffer, offset, length, privileges);
            DatLmr latest = hit(buffer, bits, offset, length);
            if (latest != null) {
                return latest;
            }
            count(Counter.CACHE_MISSES, 1);
            int end = offset + length;
            if (!keeps(bits, length)) {
                return register(buffer, offset, end, privileges, false);
            }
            BufferEntries owner = buffers.get(buffer);
            List<CacheEntry> overlaps = owner == null ? List.of() : owner.overlapping(bits, offset, end);
            int from = overlaps.isEmpty() ? offset : Math.min(offset, overlaps.get(0).start);
            int to = overlaps.isEmpty() ? end : Math.max(end, overlaps.get(overlaps.size() - 1).end);
            boolean merges = keeps(bits, to - from);
            count(merges ? Counter.CACHE_MERGES : Counter.CACHE_EVICTIONS, overlaps.size());
            overlaps.forEach(this::supersede);
            if (merges && to - from > length) {
                try {
                    return register(buffer, from, to, privileges, true);
                } catch (DatException e) {
                    adapter.log()
                            .connection(() -> "registering a range without its neighbours, since " + e.getMessage());
                }
            }
            return register(buffer, offset, end, privileges, true);
        }
    }

    private boolean keeps(int privileges, int length) {
        return zone.policy().caches()
                && length <= options.maxBytes()
                && ((privileges & ~LOCAL_WRITE) == 0 || options.keepsRemoteAccess());
    }

    private void supersede(CacheEntry entry) {
        assert holdsControlLock();

        lock.run(() -> unindex(entry));
        closeIfUnused(entry);
    }

    private DatLmr register(ByteBuffer buffer, int start, int end, Set<Privilege> privileges, boolean indexed) {
        assert holdsControlLock();
        if (indexed) {
            evictWhile(() -> exceedsLimitsWith(1, end - start));
        }
        while (true) {
            try {
                CacheEntry entry = new CacheEntry(
                        this,
                        zone,
                        Objects.requireNonNullElseGet(buffers.get(buffer), () -> new BufferEntries(buffer, lock)),
                        privileges,
                        start,
                        end);
                lock.run(() -> {
                    entry.indexed = indexed;
                    entry.owner.add(entry);
                    buffers.put(buffer, entry.owner);
                    entry.counted = indexed;
                    account(entry, 1);
                });
                evictWhile(() -> exceedsLimitsWith(0, 0));
                return entry.region;
            } catch (DatException e) {
                // The limit on locked memory applies to the whole process, so only the device can tell how much must
                // go.
                long goal = bytes - (end - start);
                if (e.type() != ReturnType.INSUFFICIENT_RESOURCES || !evictWhile(() -> bytes > goal)) {
                    throw e;
                }
            }
        }
    }

    private void trim(CacheEntry released) {
        synchronized (control) {
            if (!released.indexed) {
                closeIfUnused(released);
            }
            evictWhile(() -> exceedsLimitsWith(0, 0));
        }
    }

    private void closeIfUnused(CacheEntry unindexed) {
        assert holdsControlLock();
        lock.lock();
        boolean unused = unindexed.users == 0;
        lock.unlock();
        if (unused) {
            unindexed.region.closeNow();
        }
    }

    /** Adds an entry to the totals that the limits apply to, or subtracts it. */
    private void account(CacheEntry entry, int sign) {
        assert holdsControlLock() && lock.isHeldByCurrentThread();
        if (entry.counted) {
            entries += sign;
            bytes += (long) sign * (entry.end - entry.start);
            int before = entry.owner.counted;
            entry.owner.counted += sign;
            if (before == 0 || entry.owner.counted == 0) {
                bufferBytes += sign * Math.min(entry.owner.buffer.capacity(), options.maxBufferBytes() / 4);
            }
        }
    }

    private boolean exceedsLimitsWith(int moreEntries, long moreBytes) {
        assert holdsControlLock() || lock.isHeldByCurrentThread();
        return entries > options.maxEntries() - moreEntries
                || bytes > options.maxBytes() - moreBytes
                || bufferBytes > options.maxBufferBytes();
    }

    /** Evicts idle entries, oldest first, while the condition holds. Returns whether it evicted any. */
    private boolean evictWhile(BooleanSupplier needed) {
        assert holdsControlLock();
        boolean any = false;
        while (needed.getAsBoolean()) {
            lock.lock();
            CacheEntry victim = idle.oldest();
            if (victim != null) {
                unindex(victim);
            }
            lock.unlock();
            if (victim == null) {
                break;
            }
            victim.region.closeNow();
            count(Counter.CACHE_EVICTIONS, 1);
            any = true;
        }
        return any;
    }

    /** Keeps later acquisitions from finding an entry. */
    private void unindex(CacheEntry entry) {
        assert holdsControlLock() && lock.isHeldByCurrentThread();
        if (entry.indexed) {
            if (entry.users == 0) {
                idle.remove(entry);
            }
            entry.owner.remove(entry);
            entry.indexed = false;
            entry.owner.add(entry);
        }
    }
}
