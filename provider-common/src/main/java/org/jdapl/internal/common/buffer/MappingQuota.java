package org.jdapl.internal.common.buffer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Backoff;

/**
 * Keeps the library from using up the process's mappings ({@code vm.max_map_count}), because a JVM dies if it cannot
 * map memory for itself.
 */
public final class MappingQuota {
    private static final long USUAL_LIMIT = 65_530;

    /** Below this many mappings, the system's limit is not worth reading. */
    private static final int FEW = 1000;

    private static final long CLEANER_NANOS = 100_000_000;

    @GuardedBy("MappingQuota.class")
    private static long live;

    /** An upper bound on the mappings that closed regions still occupy. */
    @GuardedBy("MappingQuota.class")
    private static long closedRegions;

    @GuardedBy("MappingQuota.class")
    private static long systemLimit;

    private MappingQuota() {}

    /** Returns {@code vm.max_map_count}. */
    public static synchronized long systemLimit() {
        if (systemLimit == 0) {
            try (Stream<String> lines = Files.lines(Path.of("/proc/sys/vm/max_map_count"))) {
                systemLimit = lines.mapToLong(Long::parseLong).findFirst().orElse(USUAL_LIMIT);
            } catch (IOException hidden) {
                return USUAL_LIMIT;
            }
        }
        return systemLimit;
    }

    static void acquire() {
        if (tryAcquire()) {
            return;
        }
        if (hasManyClosedRegions()) {
            System.gc();
            Backoff.park(CLEANER_NANOS);
        }
        if (!tryAcquire()) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "this process has " + quota() + " mappings, and the rest of the " + systemLimit()
                            + " are for the JVM; close some regions, use fewer and larger ones, or raise vm.max_map_count");
        }
    }

    static synchronized void release() {
        live--;
    }

    /** Records that a region has closed, though its range stays mapped until the collector finds it. */
    static synchronized void recordClosedRegion() {
        live--;
        closedRegions++;
    }

    private static synchronized boolean tryAcquire() {
        if (live + closedRegions >= FEW && live + closedRegions >= quota()) {
            // The kernel merges neighbouring closed regions, and the collector unmaps them, so most are gone.
            closedRegions = live < quota() ? Math.max(0, countAll() - live) : closedRegions;
            if (live + closedRegions >= quota()) {
                return false;
            }
        }
        live++;
        return true;
    }

    private static synchronized boolean hasManyClosedRegions() {
        return closedRegions > FEW;
    }

    private static long quota() {
        return systemLimit() / 8 * 7;
    }

    private static long countAll() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)) {
            return lines.count();
        } catch (IOException hidden) {
            return 0;
        }
    }
}
