package org.jdapl.internal.common.buffer;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Backoff;

/** Keeps the library from using up the process's mappings, since a JVM that cannot get one for itself dies. */
public final class MappingQuota {
    private static final long USUAL_LIMIT = 65_530;

    /** Up to so many, the system's limit is not worth reading. */
    private static final int FEW = 1000;

    private static final long CLEANER_NANOS = 100_000_000;

    private static long taken;

    /** At least as many as the kernel has for retired ranges. */
    private static long others;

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

    static void take() {
        if (tryTake()) {
            return;
        }
        if (hasRetired()) {
            System.gc();
            Backoff.park(CLEANER_NANOS);
        }
        if (!tryTake()) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "this process has " + most() + " mappings, and the rest of the " + systemLimit()
                            + " are for the JVM; close some regions, use fewer and larger ones, or raise vm.max_map_count");
        }
    }

    static synchronized void giveBack() {
        taken--;
    }

    /** Notes a range that stays mapped until the collector finds it. */
    static synchronized void retire() {
        taken--;
        others++;
    }

    private static synchronized boolean tryTake() {
        if (taken + others >= FEW && taken + others >= most()) {
            // The kernel merges retired neighbours, and the collector unmaps them, so most are gone.
            others = taken < most() ? Math.max(0, countAll() - taken) : others;
            if (taken + others >= most()) {
                return false;
            }
        }
        taken++;
        return true;
    }

    private static synchronized boolean hasRetired() {
        return others > FEW;
    }

    private static long most() {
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
