package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Measures what this process uses while it rests. */
final class IdleCost {
    private static final long REST_MILLIS = 3000;

    private IdleCost() {}

    /** Lets the process come to rest, and returns the percentage of a core that it then uses. */
    static double cpuPercent() throws IOException, InterruptedException {
        // The first reading also has its own code compiled.
        cpuNanos();
        Thread.sleep(REST_MILLIS);
        long used = -cpuNanos();
        Thread.sleep(REST_MILLIS);
        used += cpuNanos();
        return 100.0 * (double) used / (double) TimeUnit.MILLISECONDS.toNanos(REST_MILLIS);
    }

    /** Both ends map each page, and this counts it once. */
    static long sharedKibibytes() throws IOException {
        Matcher line =
                Pattern.compile("Pss_Shmem: +(\\d+)").matcher(Files.readString(Path.of("/proc/self/smaps_rollup")));
        if (!line.find()) {
            throw new IOException("this kernel does not tell Pss_Shmem");
        }
        return Long.parseLong(line.group(1));
    }

    /** Sums over all threads but this one, which only measures. The process's own figure counts in steps of 10 ms. */
    private static long cpuNanos() throws IOException {
        Path own = Path.of("/proc/thread-self").toRealPath().getFileName();
        long sum = 0;
        try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
            for (Path thread : threads.toList()) {
                if (!thread.getFileName().equals(own)) {
                    sum += Long.parseLong(
                            Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
                }
            }
        }
        return sum;
    }
}
