package org.jdapl.internal.common.buffer;

import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps the library from using up the process's mappings ({@code vm.max_map_count}) or its address space
 * ({@code RLIMIT_AS}), because a JVM dies if it cannot map memory for itself. Regions stop twice as far from each limit
 * as queues do, so that connections can still be made.
 *
 * <p>Other code maps memory too, and the kernel merges mappings, so only the kernel knows the count. Asking is slow. A
 * count is therefore trusted for a short time and for a few more mappings, but never for a refusal.
 */
public final class MappingQuota {
    private static final long USUAL_LIMIT = 65_530;
    private static final long MAX_SPARE_MAPPINGS = 8192;
    private static final long SPARE_BYTES = 64L << 20;

    /** A count is trusted this long for each mapping, which is about fifty times what it costs. */
    private static final long TRUST_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    /** A count is trusted for this share of the spare mappings. */
    private static final int TRUSTED_SHARE = 8;

    /** How often the library has done something that may add a mapping. */
    private static final AtomicLong ADDED = new AtomicLong();

    private static final AtomicLong REMOVED = new AtomicLong();

    private static volatile Sample latest = new Sample(0, USUAL_LIMIT, Long.MAX_VALUE, 0, 0, System.nanoTime());

    /** The process's mappings and limits at one moment, with the library's own counts at that moment. */
    private record Sample(long mappings, long limit, long byteLimit, long added, long removed, long expiry) {
        long spare() {
            return Math.min(limit / 8, MAX_SPARE_MAPPINGS);
        }
    }

    private MappingQuota() {}

    /** Returns {@code vm.max_map_count}. */
    public static long systemLimit() {
        return ProcFiles.maxMappings().orElse(USUAL_LIMIT);
    }

    /** Says why a new mapping would leave the JVM too little, or returns nothing if there is room. */
    static Optional<String> shortage(long length, boolean region) {
        Sample known = latest;
        return isFresh(known) && shortage(known, length, region).isEmpty()
                ? Optional.empty()
                : shortage(sample(), length, region);
    }

    /** Tells whether there is room to split a mapping in two, which can wait and so gets only half of the limit. */
    static boolean tryToSplit() {
        Sample known = isFresh(latest) ? latest : sample();
        boolean room = known.mappings() < known.limit() / 2;
        if (room) {
            recordMapping();
        }
        return room;
    }

    static void recordMapping() {
        ADDED.incrementAndGet();
    }

    static void recordUnmapping() {
        REMOVED.incrementAndGet();
    }

    private static Optional<String> shortage(Sample sample, long length, boolean region) {
        int divisor = region ? 1 : 2;
        if (sample.mappings() >= sample.limit() - sample.spare() / divisor) {
            return Optional.of("this process has " + sample.mappings() + " memory mappings, and the rest of the "
                    + sample.limit()
                    + " that Linux allows are reserved for the JVM;"
                    + " close some regions or mapped files, or raise vm.max_map_count");
        }
        if (sample.byteLimit() != Long.MAX_VALUE) {
            long mapped = ProcFiles.mappedPages().orElse(0) * Mapping.pageSize();
            if (length > sample.byteLimit() - mapped - SPARE_BYTES / divisor) {
                return Optional.of("this process uses " + mapped + " bytes of address space, its limit (ulimit -v) is "
                        + sample.byteLimit() + ", and the last " + SPARE_BYTES / divisor
                        + " bytes are reserved for the JVM; raise that limit");
            }
        }
        return Optional.empty();
    }

    private static boolean isFresh(Sample sample) {
        return System.nanoTime() - sample.expiry() < 0 && ADDED.get() - sample.added() < sample.spare() / TRUSTED_SHARE;
    }

    /** Takes no lock, so that a thread which maps a queue never waits for another thread's count. */
    private static Sample sample() {
        Sample last = latest;
        long added = ADDED.get();
        long removed = REMOVED.get();
        long limit = ProcFiles.maxMappings().orElse(last.limit());
        long byteLimit = ProcFiles.maxMappedBytes().orElse(Long.MAX_VALUE);
        long mappings =
                ProcFiles.mappings().orElse(last.mappings() + (added - last.added()) - (removed - last.removed()));
        Sample sample =
                new Sample(mappings, limit, byteLimit, added, removed, System.nanoTime() + mappings * TRUST_NANOS);
        latest = sample;
        return sample;
    }
}
