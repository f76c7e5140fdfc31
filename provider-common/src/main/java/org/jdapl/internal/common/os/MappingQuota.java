package org.jdapl.internal.common.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/** Keeps the library from using up the process's mappings, since a JVM that cannot get one for itself dies. */
public final class MappingQuota {
    private static final long USUAL_LIMIT = 65_530;

    /** Up to so many, the system's limit is not worth reading. */
    private static final int FEW = 1000;

    private static long taken;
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

    static synchronized void take() {
        if (taken >= FEW && taken >= systemLimit() / 8 * 7) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "the regions and connections of this process hold " + taken + " mappings, and the rest of the "
                            + systemLimit()
                            + " are for the JVM; close some, use fewer and larger regions, or raise vm.max_map_count");
        }
        taken++;
    }

    static synchronized void giveBack() {
        taken--;
    }
}
