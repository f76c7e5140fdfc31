package org.jdapl.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jdapl.benchmarks.drivers.AeronIpc;
import org.jdapl.benchmarks.drivers.UnixSockets;

/** The other libraries' measures, in nanoseconds for one operation. Each side is pinned to a CPU. */
final class BaselineRunners {
    /** Where tests/bench has put what it compiled. */
    private static final Path PROGRAMS = Path.of("benchmarks/target/native").toAbsolutePath();

    private static final int UCX_PORT = 13337;
    private static final int LIBFABRIC_PORT = 47592;
    private static final String AERON_FLAGS =
            "-Dagrona.disable.bounds.checks=true --add-opens=java.base/jdk.internal.misc=ALL-UNNAMED"
                    + " --add-opens=java.base/java.util.zip=ALL-UNNAMED";

    private BaselineRunners() {}

    static Measure ucx(String test, int size) {
        int count = countFor(size, test.endsWith("_lat") ? 2_000_000 : 5_000_000);
        String program = "env UCX_TLS=sm,self ucx_perftest -p " + UCX_PORT;
        Job job = new Job(
                Words.of(program, "127.0.0.1 -c 1 -f -t", test, "-s", size, "-n", count, "-w", count / 10),
                Words.of(program, "-c 0"),
                Words.listensOn(UCX_PORT));
        // The last column is the overall rate, which has more digits than the times. It counts half round trips.
        return new Measure(
                "UCX `" + test + "`", job, output -> 1e9 / output.number("^ +" + count + " .* ([0-9.]+) *$"));
    }

    static Measure libfabric(int size) {
        String program = "fi_pingpong -p shm -e rdm -I 500000 -S " + size;
        Job job = new Job(
                Words.of("taskset -c 1", program, "-P", LIBFABRIC_PORT, "127.0.0.1"),
                Words.of("taskset -c 0", program, "-B", LIBFABRIC_PORT),
                Words.listensOn(LIBFABRIC_PORT));
        return new Measure("libfabric `shm`", job, output -> 1000 * output.number(" ([0-9.]+) +[0-9.]+ *$"));
    }

    static Measure aeron(String test, int size) throws IOException {
        return onThisJdk(
                "Aeron IPC", AERON_FLAGS, AeronIpc.class, test, size, test.equals("latency") ? 2_000_000 : 20_000_000);
    }

    static Measure nio(String test, int size) throws IOException {
        return onThisJdk("NIO, Unix socket", "", UnixSockets.class, test, size, 100_000);
    }

    static Measure limit(String name, String test, int size) {
        int count =
                switch (test) {
                    case "futex" -> 30_000;
                    case "latency" -> 3_000_000;
                    default -> countFor(size, 50_000_000);
                };
        return Measure.printed(name, Job.of(Words.of(List.of(PROGRAMS.resolve("limit")), test, size, count)));
    }

    static Measure briefRing() {
        return Measure.printed("ring", Job.of(Words.of(List.of(PROGRAMS.resolve("limit")), "latency 8 30000")));
    }

    static Measure postCost(int batch) {
        return Measure.printed(
                "C DAPL",
                Job.of(onNullVerbs(Words.of(List.of(PROGRAMS.resolve("post-cost")), postCostArguments(batch)))));
    }

    static Measure inGuest(GuestTest test) {
        return test.measure("C DAPL", Words::of);
    }

    static String postCostArguments(int batch) {
        return "null " + batch + " 10000000";
    }

    static List<String> onNullVerbs(List<String> command) {
        return Words.of(
                "env DAT_OVERRIDE=benchmarks/null-verbs.conf DAPL_SCM_NETDEV=lo",
                List.of("LD_LIBRARY_PATH=" + PROGRAMS),
                command);
    }

    /** Returns how many transfers take some tenths of a second. */
    private static int countFor(int size, int most) {
        return (int) Math.min(most, (6L << 30) / size);
    }

    private static Measure onThisJdk(String name, String flags, Class<?> driver, String test, int size, int count)
            throws IOException {
        Jdk jdk = Jdk.at(Path.of(System.getProperty("java.home")));
        String place = "/dev/shm/jdapl-bench-" + ProcessHandle.current().pid();
        String arguments = " " + test + " " + size + " " + count + " " + place;
        return Measure.printed(
                name,
                new Job(
                        jdk.command(flags, driver, "client" + arguments),
                        jdk.command(flags, driver, "server" + arguments),
                        Words.of("test -e", place)));
    }
}
