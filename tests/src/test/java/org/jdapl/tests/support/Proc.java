package org.jdapl.tests.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What the kernel says about processes. */
public final class Proc {
    private Proc() {}

    /** Returns what this process's descriptors refer to. */
    public static List<String> descriptors() {
        List<String> targets = new ArrayList<>();
        for (Path descriptor : list(Path.of("/proc/self/fd"))) {
            try {
                targets.add(Files.readSymbolicLink(descriptor).toString());
            } catch (IOException expected) {
                // The descriptor has been closed since the listing, as the listing's own descriptor always is.
            }
        }
        return targets;
    }

    /** Returns this process's shared mappings, as lines of its memory map. */
    public static List<String> sharedMappings() {
        try {
            return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.charAt(line.indexOf(' ') + 4) == 's')
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns how often the threads of a process whose names start so have left a CPU. */
    public static long switchesOf(long pid, String prefix) {
        return threadsOf(pid, prefix)
                .flatMap(task -> read(task.resolve("status")).lines())
                .filter(line -> line.contains("ctxt_switches"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    /** Returns a field of this process's status. */
    public static String status(String field) {
        return read(Path.of("/proc/self/status"))
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .findFirst()
                .orElseThrow()
                .substring(field.length() + 1)
                .strip();
    }

    public static boolean noneRuns(long pid, String prefix) {
        return threadsOf(pid, prefix).noneMatch(task -> state(task) == 'R');
    }

    /** Tells whether this process has a thread whose name, which the kernel cuts to 15 characters, has a prefix. */
    public static boolean hasThread(String prefix) {
        return threadsOf(ProcessHandle.current().pid(), prefix).findAny().isPresent();
    }

    private static Stream<Path> threadsOf(long pid, String prefix) {
        return list(Path.of("/proc/" + pid + "/task")).stream()
                .filter(task -> read(task.resolve("comm")).startsWith(prefix));
    }

    /** Returns an empty text for a thread that is gone. */
    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException gone) {
            return "";
        }
    }

    /** Tells whether a signal has stopped every thread of a process. */
    public static boolean isStopped(long pid) {
        return list(Path.of("/proc/" + pid + "/task")).stream().allMatch(task -> state(task) == 'T');
    }

    /** Returns the scheduler's letter for a thread: S if it sleeps, T if it is stopped, X if it is gone. */
    static char state(Path task) {
        try {
            String stat = Files.readString(task.resolve("stat"));
            return stat.charAt(stat.lastIndexOf(')') + 2);
        } catch (IOException gone) {
            return 'X';
        }
    }

    private static List<Path> list(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
