package org.jdapl.internal.openib.port;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jdapl.internal.common.buffer.Mapping;

/** Finds out why the kernel did not pin memory, from a process's directory in {@code /proc}. */
public record Pinning(Path process) {
    public static final Pinning SELF = new Pinning(Path.of("/proc/self"));

    private static final int CAP_IPC_LOCK = 14;
    private static final Pattern FILE_MAPPING = Pattern.compile("(\\w+)-(\\w+) \\S+ \\S+ \\S+ \\S+ +(/.*)");
    private static final Pattern ACCESSIBLE_MAPPING = Pattern.compile("(\\w+)-(\\w+) (?!---)(\\S+ +){3}\\S+ *(.*)");

    /** The files through which the drivers of GPUs map their memory for the CPU. */
    private static final Pattern GPU_FILE = Pattern.compile("/dev/(nvidia\\d|nvidiactl|dri/|kfd|accel/).*");

    /**
     * The limit on locked memory of a process that is held to it.
     *
     * @param pinned how many bytes count against the limit
     */
    public record Limit(long bytes, long pinned) {
        /** Tells whether the kernel refuses to pin a range, of which it counts whole pages. */
        public boolean refuses(long address, long length) {
            long page = Mapping.pageSize();
            long pages = (address % page + length + page - 1) / page;
            return pinned / page + pages > bytes / page;
        }

        @Override
        public String toString() {
            return "this process may lock " + bytes + " bytes in all, and has " + pinned + " locked";
        }
    }

    /** Returns the limit, unless there is none or it cannot be read. */
    public Optional<Limit> limit() {
        // The capability counts only outside a user namespace, where all user ids map to themselves.
        boolean exempt = find("uid_map", " *0 +0 +(4294967295)").isPresent()
                && find("status", "CapEff:\\s+(\\w+)")
                        .filter(mask -> (Long.parseUnsignedLong(mask, 16) & (1L << CAP_IPC_LOCK)) != 0)
                        .isPresent();
        return exempt
                ? Optional.empty()
                : find("limits", "Max locked memory +(\\d+) .*")
                        .flatMap(limit -> find("status", "VmPin:\\s+(\\d+) kB")
                                .map(pinned -> new Limit(Long.parseLong(limit), Long.parseLong(pinned) << 10)));
    }

    /** Returns the name of the file that is mapped at an address. */
    public Optional<String> fileAt(long address) {
        return lines("maps")
                .map(FILE_MAPPING::matcher)
                .filter(line -> line.matches()
                        && Long.parseUnsignedLong(line.group(1), 16) <= address
                        && address < Long.parseUnsignedLong(line.group(2), 16))
                .map(line -> line.group(3))
                .findFirst();
    }

    /** Tells whether a part of a range is mapped for the CPU, and not by the driver of a GPU. */
    public boolean overlapsHostMemory(long address, long length) {
        return lines("maps")
                .map(ACCESSIBLE_MAPPING::matcher)
                .anyMatch(line -> line.matches()
                        && Long.parseUnsignedLong(line.group(1), 16) < address + length
                        && address < Long.parseUnsignedLong(line.group(2), 16)
                        && !GPU_FILE.matcher(line.group(4)).matches());
    }

    private Optional<String> find(String file, String linePattern) {
        return lines(file)
                .map(Pattern.compile(linePattern)::matcher)
                .filter(Matcher::matches)
                .map(line -> line.group(1))
                .findFirst();
    }

    private Stream<String> lines(String file) {
        try {
            return new String(Files.readAllBytes(process.resolve(file)), StandardCharsets.UTF_8).lines();
        } catch (IOException unknown) {
            // The caller then reports the kernel's error with no explanation.
            return Stream.empty();
        }
    }
}
