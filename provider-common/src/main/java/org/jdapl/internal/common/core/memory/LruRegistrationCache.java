package org.jdapl.internal.common.core.memory;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Counters;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.ArenaWatch;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.core.base.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A registration cache that evicts the least recently used entry. The cache's lock guards the tables, and is all that a
 * hit and most releases take. Memory is registered and deregistered with no lock held.
 */
public final class LruRegistrationCache extends Resource implements RegistrationCache, DirectMemoryWatch.Cache {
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
    private int entries;
    private long bytes;
    private long bufferBytes;

    /** The number of regions that have been closed and not yet freed. */
    private final AtomicInteger unfreed = new AtomicInteger();

    // The control lock guards these two.
    private final Set<Miss> misses = Collections.newSetFromMap(new IdentityHashMap<>());
    private @Nullable DirectMemoryWatch directMemory;

    /** All counts but the hits. The adapter gets each of these as it happens. */
    private final CounterSet counters = new CounterSet();

    /** A hit does not take the control lock, so the adapter asks for the hits when it needs them. */
    private final CounterSet.Source hitCounter = sum -> lock.run(() -> sum.add(Counter.CACHE_HITS, hits));

    /** A range that is being registered. It overlaps no other, and contains no indexed entry. */
    private record Miss(BufferRange range, List<CacheEntry> superseded, CompletableFuture<Void> done) {}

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
    public LocalMemoryRegion acquireByAddress(ByteBuffer view) {
        return acquireByAddress(view, view.isReadOnly() ? TO_SEND : TO_RECEIVE);
    }

    @Override
    public LocalMemoryRegion acquireByAddress(ByteBuffer view, Set<Privilege> privileges) {
        int bits = CacheEntry.bitsOf(privileges) | (view.isReadOnly() ? CacheEntry.READ_ONLY : 0);
        // The address of a closed arena's buffer may belong to other memory by now.
        DatLmr region = view.isDirect() && ArenaWatch.isAccessible(view)
                ? hit(BufferRange.ADDRESS_SPACE, bits, RawMemory.addressOf(view) + view.position(), view.remaining())
                : null;
        return region != null ? region : miss(privileges, granted -> BufferRange.byAddress(view, granted));
    }

    @Override
    public void release(LocalMemoryRegion region) {
        CacheEntry entry = Objects.requireNonNull(region, "region") instanceof DatLmr ours ? ours.cacheEntry() : null;
        if (entry == null || !entry.belongsTo(this)) {
            throw new DatException(ReturnType.INVALID_HANDLE, region + " was not acquired from " + this);
        }
        if (!tryRelease(entry)) {
            throw new DatException(
                    ReturnType.INVALID_STATE, region + " has already been released as often as it was acquired");
        }
    }

    @Override
    public void invalidate(ByteBuffer buffer) {
        Objects.requireNonNull(buffer, "buffer");
        List<CacheEntry> all = new ArrayList<>();
        lock.run(() -> {
            BufferEntries owner = buffers.get(buffer);
            if (owner != null) {
                unindexAll(owner);
                all.addAll(owner.all());
            }
        });
        closeAll(all);
        invalidateByAddress(buffer);
    }

    @Override
    public void clear() {
        requireOpen();
        evictAll(true);
    }

    @Override
    public boolean startToClear() {
        return evictAll(false);
    }

    @Override
    public boolean isSettled() {
        return unfreed.get() == 0;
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
        boolean indexed;
        boolean surplus;
        lock.lock();
        try {
            if (entry.users == 0) {
                return false;
            }
            if (--entry.users > 0) {
                return true;
            }
            indexed = entry.indexed;
            if (indexed) {
                idle.add(entry);
            }
            surplus = !indexed || exceedsLimitsWith(0, 0);
        } finally {
            lock.unlock();
        }
        if (surplus) {
            trim(entry, indexed);
        }
        return true;
    }

    /** Counts both in this cache and in the adapter. */
    void count(Counter counter, long amount) {
        synchronized (control) {
            counters.add(counter, amount);
            adapter.count(counter, amount);
        }
    }

    /** Takes an entry whose region is closing out of use. */
    void regionClosing(CacheEntry entry) {
        unfreed.incrementAndGet();
        lock.run(() -> {
            if (isClosed()) {
                unindexAll(entry.owner);
            }
            retire(entry);
        });
    }

    /** Forgets an entry. Until now {@link #invalidate} had to find it, so as to wait for the device. */
    void regionFreed(CacheEntry entry) {
        lock.run(() -> {
            entry.owner.remove(entry);
            if (entry.owner.isEmpty()) {
                buffers.remove(entry.owner.detach());
            }
        });
        unfreed.decrementAndGet();
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        adapter.removeCounterSource(hitCounter);
        DirectMemoryWatch watch = directMemory;
        if (watch != null) {
            freeLater(() -> watch.remove(this));
        }
    }

    private void invalidateByAddress(ByteBuffer buffer) {
        BufferEntries owner = lock.call(() -> buffers.get(BufferRange.ADDRESS_SPACE));
        // A closed arena has closed its own regions, and any that are now at its addresses belong to other memory.
        if (owner != null && buffer.isDirect() && buffer.capacity() > 0 && !ArenaWatch.isClosed(buffer)) {
            long address = RawMemory.addressOf(buffer);
            closeAll(lock.call(() -> owner.allOverlapping(address, address + buffer.capacity())));
        }
    }

    private @Nullable DatLmr hit(ByteBuffer key, int privileges, long offset, int length) {
        lock.lock();
        try {
            BufferEntries owner = buffers.get(key);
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
        return miss(asked, granted -> BufferRange.of(buffer, offset, length, granted));
    }

    private DatLmr miss(Set<Privilege> asked, Function<Set<Privilege>, BufferRange> range) {
        Set<Privilege> privileges = EnumSet.noneOf(Privilege.class);
        privileges.addAll(asked);
        requireOpen();
        BufferRange wanted = range.apply(privileges);
        if (!keeps(wanted)) {
            count(Counter.CACHE_MISSES, 1);
            return register(wanted, false);
        }
        watchDirectMemory();
        while (true) {
            Miss earlier;
            Miss started = null;
            synchronized (control) {
                requireOpen();
                DatLmr latest = hit(wanted.key(), wanted.bits(), wanted.startInKey(), wanted.length());
                if (latest != null) {
                    return latest;
                }
                earlier = misses.stream()
                        .filter(miss -> miss.range().overlaps(wanted))
                        .findAny()
                        .orElse(null);
                if (earlier == null) {
                    started = startMiss(wanted);
                }
            }
            if (started != null) {
                return finishMiss(started, wanted);
            }
            await(Objects.requireNonNull(earlier).done(), List.of(this));
        }
    }

    private boolean keeps(BufferRange range) {
        return zone.policy().caches()
                && range.length() > 0
                && range.length() <= options.maxBytes()
                && ((range.bits() & ~(LOCAL_WRITE | CacheEntry.READ_ONLY)) == 0 || options.keepsRemoteAccess());
    }

    private void watchDirectMemory() {
        DirectMemoryWatch watch = DirectMemoryWatch.INSTANCE;
        if (watch != null) {
            synchronized (control) {
                requireOpen();
                directMemory = watch;
                watch.add(this);
            }
            watch.check();
        }
    }

    /**
     * Supersedes the entries that overlap a range, and reserves the range that is to replace them. A region cannot
     * reach beyond its buffer, so a range that is looked up by address supersedes only the entries inside it.
     */
    private Miss startMiss(BufferRange wanted) {
        assert holdsControlLock();
        List<CacheEntry> overlaps = new ArrayList<>();
        List<CacheEntry> unused = new ArrayList<>();
        lock.run(() -> {
            BufferEntries owner = buffers.get(wanted.key());
            if (owner != null) {
                overlaps.addAll(owner.overlapping(wanted.bits(), wanted.startInKey(), wanted.endInKey()));
            }
            if (wanted.isByAddress()) {
                overlaps.removeIf(entry -> entry.start < wanted.startInKey() || entry.end > wanted.endInKey());
            }
            for (int i = overlaps.size() - 1; i >= 0; i--) {
                unindex(overlaps.get(i));
            }
            overlaps.stream().filter(entry -> entry.users == 0).forEach(unused::add);
        });
        BufferRange merged = overlaps.isEmpty() || wanted.isByAddress()
                ? wanted
                : wanted.including((int) overlaps.get(0).start, (int) overlaps.get(overlaps.size() - 1).end);
        count(Counter.CACHE_MISSES, 1);
        count(keeps(merged) ? Counter.CACHE_MERGES : Counter.CACHE_EVICTIONS, overlaps.size());
        Miss miss = new Miss(keeps(merged) ? merged : wanted, unused, new CompletableFuture<>());
        misses.add(miss);
        return miss;
    }

    private DatLmr finishMiss(Miss miss, BufferRange wanted) {
        try {
            closeAll(miss.superseded());
            if (miss.range().length() > wanted.length()) {
                try {
                    return register(miss.range(), true);
                } catch (DatException e) {
                    if (e.type() == ReturnType.ABORT) {
                        throw e;
                    }
                    adapter.log()
                            .connection(() -> "the cache registers only the requested range,"
                                    + " because merging it with the neighbouring ranges failed: " + e.getMessage());
                }
            }
            return register(wanted, true);
        } finally {
            synchronized (control) {
                misses.remove(miss);
            }
            miss.done().complete(null);
        }
    }

    private DatLmr register(BufferRange range, boolean indexed) {
        if (indexed) {
            evictWhile(() -> exceedsLimitsWith(1, range.length()), true);
        }
        while (true) {
            try {
                DatLmr region = create(
                        () -> RegionMemory.register(zone, range),
                        memory -> publish(range, memory, indexed),
                        RegionMemory::close);
                evictWhile(() -> exceedsLimitsWith(0, 0), true);
                return region;
            } catch (DatException e) {
                // The limit on locked memory applies to the whole process, so only the device can tell how much must
                // go.
                long goal = lock.call(() -> bytes) - range.length();
                if (e.type() != ReturnType.INSUFFICIENT_RESOURCES || !evictWhile(() -> bytes > goal, true)) {
                    throw e;
                }
            }
        }
    }

    private DatLmr publish(BufferRange range, RegionMemory memory, boolean indexed) {
        CacheEntry entry = new CacheEntry(this, zone, range, memory);
        lock.run(() -> {
            entry.owner = buffers.computeIfAbsent(range.key(), key -> new BufferEntries(key, lock));
            entry.indexed = indexed;
            entry.owner.add(entry);
            entry.counted = indexed;
            account(entry, 1);
        });
        return entry.region;
    }

    /** Closes an entry that has just been released if it cannot be found again, and enforces the limits. */
    private void trim(CacheEntry released, boolean indexed) {
        if (!indexed) {
            released.region.closeNow();
        }
        evictWhile(() -> exceedsLimitsWith(0, 0), true);
    }

    /** Adds an entry to the totals that the limits apply to, or subtracts it. */
    private void account(CacheEntry entry, int sign) {
        assert lock.isHeldByCurrentThread();
        if (entry.counted) {
            entries += sign;
            bytes += sign * (entry.end - entry.start);
            int before = entry.owner.counted;
            entry.owner.counted += sign;
            if (entry.byAddress) {
                // A view does not tell the size of the buffer that it keeps alive.
                bufferBytes += sign * Math.min(entry.end - entry.start, options.maxBufferBytes() / 4);
            } else if (before == 0 || entry.owner.counted == 0) {
                bufferBytes += sign * Math.min(entry.owner.capacity, options.maxBufferBytes() / 4);
            }
        }
    }

    private boolean exceedsLimitsWith(int moreEntries, long moreBytes) {
        assert lock.isHeldByCurrentThread();
        return entries > options.maxEntries() - moreEntries
                || bytes > options.maxBytes() - moreBytes
                || bufferBytes > options.maxBufferBytes();
    }

    /** Evicts no more entries than there are now, so that threads which add others cannot keep it going. */
    private boolean evictAll(boolean wait) {
        AtomicInteger left = new AtomicInteger(lock.call(() -> entries));
        return evictWhile(() -> left.getAndDecrement() > 0, wait);
    }

    /**
     * Evicts idle entries, oldest first, while a condition holds under the cache's lock. Returns whether it evicted
     * any.
     */
    private boolean evictWhile(BooleanSupplier needed, boolean wait) {
        boolean waiting = wait;
        for (boolean any = false; ; any = true) {
            lock.lock();
            CacheEntry victim = needed.getAsBoolean() ? idle.oldest() : null;
            if (victim != null) {
                retire(victim);
            }
            lock.unlock();
            if (victim == null) {
                return any;
            }
            count(Counter.CACHE_EVICTIONS, 1);
            waiting = close(victim, waiting);
        }
    }

    private void closeAll(List<CacheEntry> victims) {
        boolean waiting = true;
        for (CacheEntry entry : victims) {
            waiting = close(entry, waiting);
        }
    }

    /**
     * Closes an entry's region, and returns whether it waited for the device to the end, as it does until an interrupt.
     */
    private boolean close(CacheEntry entry, boolean wait) {
        if (wait) {
            entry.region.closeNow();
            return entry.region.awaitFreed();
        }
        // Under the control lock, the device's part is left to a worker thread.
        synchronized (control) {
            entry.region.closeNow();
        }
        return false;
    }

    /** Keeps an entry from being found, and from counting towards the limits. */
    private void retire(CacheEntry entry) {
        unindex(entry);
        account(entry, -1);
        entry.counted = false;
    }

    private void unindexAll(BufferEntries owner) {
        for (CacheEntry entry = owner.last(); entry != null; entry = owner.last()) {
            unindex(entry);
        }
    }

    /** Keeps later acquisitions from finding an entry. */
    private void unindex(CacheEntry entry) {
        assert lock.isHeldByCurrentThread();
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
