package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.Counter.CACHE_EVICTIONS;
import static org.jdapl.dat.Counter.CACHE_HITS;
import static org.jdapl.dat.Counter.CACHE_MERGES;
import static org.jdapl.dat.Counter.CACHE_MISSES;
import static org.jdapl.dat.Counter.PINNED_BYTES;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertThrows;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdapl.dat.CacheOptions;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Counters;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.tests.conformance.OneProcessCase;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** A model-based test: seeded calls must have the same effect on a cache and on a plain list of ranges. */
public final class CacheModelTest extends OneProcessCase {
    private static final int CAPACITY = 2000;
    private static final int STEPS = 400;

    @Factory(dataProvider = "devices")
    public CacheModelTest(String entry) {
        super(entry);
    }

    @DataProvider
    public static Object[] seeds() {
        return IntStream.range(0, 8).boxed().toArray();
    }

    @Test(dataProvider = "seeds")
    public void cacheAgreesWithTheModel(int seed) {
        Random random = new Random(seed);
        CacheOptions options = CacheOptions.builder()
                .maxEntries(3 + 3 * seed)
                .maxBytes(seed % 4 == 3 ? 500 : 4000)
                .keepsRemoteAccess(seed % 2 == 0)
                .build();
        RegistrationCache cache = local.zone().createRegistrationCache(options);
        Model model = new Model(options);
        List<ByteBuffer> buffers = Stream.generate(() -> ByteBuffer.allocateDirect(CAPACITY))
                .limit(2)
                .toList();
        List<Set<Privilege>> kinds = attributes().supports(Capability.REMOTE_ACCESS_TO_ANY_MEMORY)
                ? List.of(Set.of(), Set.of(LOCAL_WRITE), Set.of(REMOTE_READ))
                : List.of(Set.of(), Set.of(LOCAL_WRITE));
        List<Range> held = new ArrayList<>();
        Set<Range> seen = new HashSet<>();
        for (int step = 0; step < STEPS; step++) {
            int die = random.nextInt(100);
            int buffer = random.nextInt(buffers.size());
            if (die < 2) {
                cache.invalidate(buffers.get(buffer));
                model.invalidate(buffer);
            } else if (die < 3) {
                cache.clear();
                model.evictWhile(() -> true);
            } else if (random.nextInt(6) < held.size()) {
                Range range = held.remove(random.nextInt(held.size()));
                cache.release(range.region);
                model.release(range);
            } else {
                // The offsets are on a grid, so that ranges often just touch.
                int length = 50 * (1 + random.nextInt(random.nextInt(8) == 0 ? 12 : 4));
                int start = 50 * random.nextInt((CAPACITY - length) / 50 + 1);
                Set<Privilege> privileges = kinds.get(random.nextInt(kinds.size()));
                LocalMemoryRegion region = cache.acquire(buffers.get(buffer), start, length, privileges);
                Range range = model.acquire(new Range(buffer, privileges, start, start + length, region));
                assertSame(region, range.region, "step " + step);
                assertEquals(region.privileges(), privileges);
                assertEquals(region.remote(range.start, range.end - range.start).length(), range.end - range.start);
                assertThrows(DatException.class, () -> region.remote(range.start - 1L, 1));
                assertThrows(DatException.class, () -> region.remote(range.end, 1));
                held.add(range);
                seen.add(range);
            }
            for (Range range : seen) {
                assertEquals(range.region.isClosed(), !model.open.contains(range), "step " + step);
            }
            seen.retainAll(model.open);
            model.counts.put(PINNED_BYTES, model.bytes());
            Counters counters = cache.counters();
            model.counts.forEach((counter, count) -> assertEquals(counters.get(counter), (long) count, counter.name()));
        }
        assertEquals(
                model.counts.keySet(), Set.of(CACHE_HITS, CACHE_MISSES, CACHE_MERGES, CACHE_EVICTIONS, PINNED_BYTES));
    }

    private static final class Range {
        final int buffer;
        final Set<Privilege> privileges;
        final LocalMemoryRegion region;
        int start;
        int end;
        int users = 1;
        boolean cached;
        boolean counts;

        Range(int buffer, Set<Privilege> privileges, int start, int end, LocalMemoryRegion region) {
            this.buffer = buffer;
            this.privileges = privileges;
            this.start = start;
            this.end = end;
            this.region = region;
        }
    }

    private static final class Model {
        /** The entries are in the order of their last releases. */
        final List<Range> open = new ArrayList<>();

        final Map<Counter, Long> counts = new EnumMap<>(Counter.class);
        private final CacheOptions options;

        Model(CacheOptions options) {
            this.options = options;
        }

        Range acquire(Range wanted) {
            List<Range> overlaps = open.stream()
                    .filter(other -> other.cached
                            && other.buffer == wanted.buffer
                            && other.privileges.equals(wanted.privileges)
                            && other.start < wanted.end
                            && wanted.start < other.end)
                    .toList();
            int start = overlaps.stream().mapToInt(other -> other.start).reduce(wanted.start, Math::min);
            int end = overlaps.stream().mapToInt(other -> other.end).reduce(wanted.end, Math::max);
            if (overlaps.size() == 1 && overlaps.get(0).start == start && overlaps.get(0).end == end) {
                count(CACHE_HITS);
                overlaps.get(0).users++;
                return overlaps.get(0);
            }
            count(CACHE_MISSES);
            wanted.cached = wanted.end - wanted.start <= options.maxBytes()
                    && (options.keepsRemoteAccess() || !wanted.privileges.contains(REMOTE_READ));
            if (wanted.cached) {
                for (Range other : overlaps) {
                    count(end - start <= options.maxBytes() ? CACHE_MERGES : CACHE_EVICTIONS);
                    other.cached = false;
                }
                dropUncached();
                if (end - start <= options.maxBytes()) {
                    wanted.start = start;
                    wanted.end = end;
                }
            }
            wanted.counts = wanted.cached;
            open.add(wanted);
            evictWhile(this::isOverLimit);
            return wanted;
        }

        void release(Range range) {
            if (--range.users == 0) {
                if (open.remove(range)) {
                    open.add(range);
                }
                dropUncached();
                evictWhile(this::isOverLimit);
            }
        }

        void invalidate(int buffer) {
            open.removeIf(range -> range.buffer == buffer);
        }

        void evictWhile(BooleanSupplier needed) {
            for (Range range : List.copyOf(open)) {
                if (range.users == 0 && needed.getAsBoolean()) {
                    open.remove(range);
                    count(CACHE_EVICTIONS);
                }
            }
        }

        long bytes() {
            return open.stream().mapToLong(range -> range.end - range.start).sum();
        }

        private boolean isOverLimit() {
            List<Range> counted = open.stream().filter(range -> range.counts).toList();
            return counted.size() > options.maxEntries()
                    || counted.stream()
                                    .mapToLong(range -> range.end - range.start)
                                    .sum()
                            > options.maxBytes();
        }

        private void dropUncached() {
            open.removeIf(range -> !range.cached && range.users == 0);
        }

        private void count(Counter counter) {
            counts.merge(counter, 1L, Long::sum);
        }
    }
}
