package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;

/**
 * Takes {@code ENTRY SIZE COUNT}, makes 100 connections, sends messages each way on each, and lets them rest. Prints the
 * percentage of a core that the process then uses, and the KiB of shared memory that each connection has touched.
 */
public final class IdleConnections {
    private static final int CONNECTIONS = 100;
    private static final long REST_MILLIS = 3000;

    private IdleConnections() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        try (LoopbackAdapter loopback = new LoopbackAdapter(arguments[0])) {
            LocalMemoryRegion memory = loopback.zone.allocate(Long.parseLong(arguments[1]), Privilege.LOCAL_WRITE);
            memory.fill(0, memory.length(), (byte) 1);
            long before = sharedKibibytes();
            for (int i = 0; i < CONNECTIONS; i++) {
                LoopbackAdapter.Connection connection = loopback.connect();
                for (int left = Integer.parseInt(arguments[2]); left > 0; left--) {
                    loopback.transfer(connection.client(), connection.server(), memory);
                    loopback.transfer(connection.server(), connection.client(), memory);
                }
            }
            // The first reading also has its own code compiled.
            cpuNanos();
            Thread.sleep(REST_MILLIS);
            long used = -cpuNanos();
            Thread.sleep(REST_MILLIS);
            used += cpuNanos();
            System.out.println(100.0 * (double) used / (double) TimeUnit.MILLISECONDS.toNanos(REST_MILLIS) + " "
                    + (double) (sharedKibibytes() - before) / CONNECTIONS);
        }
    }

    /** Both ends map each page, and this counts it once. */
    private static long sharedKibibytes() throws IOException {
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
