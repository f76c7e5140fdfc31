package org.jdapl.benchmarks;

import java.util.List;
import org.jdapl.benchmarks.drivers.BesideProxy;
import org.jdapl.benchmarks.drivers.FirstTransfer;
import org.jdapl.benchmarks.drivers.IdleChannels;
import org.jdapl.benchmarks.drivers.IdleConnections;
import org.jdapl.benchmarks.drivers.Repeated;
import org.jdapl.benchmarks.programs.GuestTest;
import org.jdapl.benchmarks.programs.Jdk;
import org.jdapl.benchmarks.programs.Job;
import org.jdapl.benchmarks.programs.Measure;
import org.jdapl.benchmarks.programs.Words;
import org.jdapl.tools.Main;

/** jdapl's measures on one JDK. Times are in nanoseconds. */
record JdaplRunner(Jdk jdk) {
    private static final String ENTRY = "ofa-v2-scif0-m";
    private static final String PERF = "perf --json --duration 0.3 ";
    private static final int RUNS_UNTIL_WARM = 6;

    Measure perf(String field, String arguments) {
        return field(field, Job.of(jdk.command("", Main.class, PERF + "--pair " + arguments)));
    }

    /** Every wait sleeps. The sides are pinned, as the futex's are, since a wake-up on the same CPU costs far less. */
    Measure wakeUp() {
        String flags = "-Djdapl.spin.micros=0";
        return field(
                "mean_ns",
                new Job(
                        Words.of("taskset -c 1", jdk.command(flags, Main.class, PERF + "--blocking -h localhost")),
                        Words.of("taskset -c 0", jdk.command(flags, Main.class, PERF)),
                        List.of()));
    }

    /** Both sides go through one proxy, with the locality MSS. Their waits do not spin, which would starve it on two CPUs. */
    Measure throughProxy(String arguments) {
        String socket = "/dev/shm/jdapl-bench-proxy-" + ProcessHandle.current().pid();
        return field(
                "mean_ns",
                Job.of(Words.of(
                        "env JDAPL_SPIN_MICROS=0 DAPL_MCM_ALWAYS_PROXY=1 JDAPL_PROXY_SOCKET=" + socket,
                        jdk.command("", BesideProxy.class, PERF + "--pair " + arguments))));
    }

    Measure heapBytes(String test) {
        return perf("heap_bytes", "--test " + test + " --size 8");
    }

    Measure idleCpu() {
        return new Measure(idle(Long.BYTES, 1), output -> output.number("^" + Measure.NUMBER + " "));
    }

    Measure idleMemory(int messageSize, int count) {
        return new Measure(idle(messageSize, count), output -> output.number(" " + Measure.NUMBER + "$"));
    }

    Measure idleChannels(String figure) {
        return new Measure(
                Job.of(jdk.command("", IdleChannels.class, ENTRY)),
                output -> output.number("^" + figure + " " + Measure.NUMBER));
    }

    Measure firstTransfer() {
        return new Measure(
                Job.of(jdk.command("", FirstTransfer.class, ENTRY)),
                output -> output.number("^(\\d+)$") - (double) output.started());
    }

    Measure inGuest(GuestTest test) {
        return test.measure(arguments -> jdk.command("", Repeated.class, RUNS_UNTIL_WARM + " " + arguments));
    }

    private Job idle(int messageSize, int count) {
        return Job.of(jdk.command("", IdleConnections.class, ENTRY + " " + messageSize + " " + count));
    }

    private static Measure field(String name, Job job) {
        return new Measure(job, output -> output.number("\"" + name + "\": " + Measure.NUMBER));
    }
}
