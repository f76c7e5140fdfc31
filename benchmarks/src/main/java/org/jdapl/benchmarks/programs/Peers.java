package org.jdapl.benchmarks.programs;

import java.nio.file.Path;
import java.util.List;

/** The measures of programs in C, in nanoseconds for one operation. The client is pinned to CPU 0, as ours is,
 * and the server to CPU 1. */
public final class Peers {
    /** Where tests/bench has put what it compiled. */
    private static final Path PROGRAMS = Path.of("benchmarks/target/native").toAbsolutePath();

    private static final int UCX_PORT = 13337;
    private static final int LIBFABRIC_PORT = 47592;

    private Peers() {}

    public static Measure ucx(String test, int size) {
        int count = countFor(size, test.endsWith("_lat") ? 100_000 : 400_000);
        String program = "env UCX_TLS=sm,self ucx_perftest -p " + UCX_PORT;
        Job job = new Job(
                Words.of(program, "127.0.0.1 -c 0 -f -t", test, "-s", size, "-n", count, "-w", count / 10),
                Words.of(program, "-c 1"),
                Words.listensOn(UCX_PORT));
        // The last column is the overall rate, which has more digits than the times. It counts half round trips.
        return new Measure(job, output -> 1e9 / output.number("^ +" + count + " .* ([0-9.]+) *$"));
    }

    public static Measure libfabric(int size) {
        String program = "fi_pingpong -p shm -e rdm -I 50000 -S " + size;
        Job job = new Job(
                Words.of("taskset -c 0", program, "-P", LIBFABRIC_PORT, "127.0.0.1"),
                Words.of("taskset -c 1", program, "-B", LIBFABRIC_PORT),
                Words.listensOn(LIBFABRIC_PORT));
        return new Measure(job, output -> 1000 * output.number(" ([0-9.]+) +[0-9.]+ *$"));
    }

    /** Returns a test of the program that has no library in its way. */
    public static Measure limit(String test, int size) {
        int count = test.equals("futex") ? 30_000 : countFor(size, 100_000);
        return Measure.printed(Job.of(Words.of(List.of(PROGRAMS.resolve("limit")), test, size, count)));
    }

    public static Measure postCost(int batch) {
        return Measure.printed(Job.of(Words.of(List.of(PROGRAMS.resolve("post-cost")), "null", batch, 500_000)));
    }

    public static Measure inGuest(GuestTest test) {
        return test.measure(Words::of);
    }

    /** Makes a program and its children use the verbs library that does nothing, as the entry {@code null}. */
    public static List<String> onNullVerbs(List<String> command) {
        return Words.of(
                "env DAT_OVERRIDE=benchmarks/null-verbs.conf DAPL_SCM_NETDEV=lo",
                List.of("LD_LIBRARY_PATH=" + PROGRAMS),
                command);
    }

    /** Returns how many transfers take some tens of milliseconds. */
    private static int countFor(int size, int most) {
        return (int) Math.min(most, (1L << 30) / size);
    }
}
