package org.jdapl.internal.openib.port;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The limits that a process's control groups put on one device. The kernel reports them only as {@code EAGAIN}.
 *
 * @param membership the process's file {@code cgroup} in {@code /proc}
 * @param mount where the control groups are mounted
 */
public record RdmaCgroup(Path membership, Path mount, String device) {
    private static final Pattern GROUP = Pattern.compile("\\d+:(|rdma):/(.*)");

    public static RdmaCgroup of(String device) {
        return new RdmaCgroup(Path.of("/proc/self/cgroup"), Path.of("/sys/fs/cgroup"), device);
    }

    /** Returns a clause to end a message with, which is empty unless a group has all the verbs objects that it may. */
    String remarkOnObjects() {
        return remark("hca_object");
    }

    /** Like {@link #remarkOnObjects}, for opens of the device. */
    String remarkOnHandles() {
        return remark("hca_handle");
    }

    private String remark(String resource) {
        return lines(membership).stream()
                .map(GROUP::matcher)
                .filter(Matcher::matches)
                // Version 1 mounts each controller in a directory of its own.
                .map(line -> mount.resolve(line.group(1)).resolve(line.group(2)))
                .flatMap(own -> Stream.iterate(own, Objects::nonNull, Path::getParent))
                .flatMap(group -> number(group.resolve("rdma.max"), resource)
                        .filter(max -> max
                                <= number(group.resolve("rdma.current"), resource)
                                        .orElse(0L))
                        .map(max -> "; the control group has reached its limit " + resource + "=" + max + " in "
                                + group.resolve("rdma.max"))
                        .stream())
                .findFirst()
                .orElse("");
    }

    private Optional<Long> number(Path file, String resource) {
        return lines(file).stream()
                .map(Pattern.compile(Pattern.quote(device) + " .*\\b" + resource + "=(\\d{1,18})\\b.*")::matcher)
                .filter(Matcher::matches)
                .map(line -> Long.valueOf(line.group(1)))
                .findFirst();
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException absent) {
            return List.of();
        }
    }
}
