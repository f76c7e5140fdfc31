package org.jdapl.benchmarks.programs;

import java.io.IOException;
import java.nio.file.Path;

/** Pins threads of this process to a CPU. */
public final class Affinity {
    private Affinity() {}

    public static void pinThisThread(int cpu) throws IOException, InterruptedException {
        Job.of(Words.of(
                        "taskset -pc",
                        cpu,
                        Path.of("/proc/thread-self").toRealPath().getFileName().toString()))
                .run();
    }

    public static void pinAllThreads(int cpu) throws IOException, InterruptedException {
        Job.of(Words.of("taskset -apc", cpu, ProcessHandle.current().pid())).run();
    }
}
