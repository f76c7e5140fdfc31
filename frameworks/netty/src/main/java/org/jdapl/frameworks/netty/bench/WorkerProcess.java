package org.jdapl.frameworks.netty.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdapl.frameworks.netty.Counters;

/** Starts a {@link Worker} that is pinned to a CPU, and commands it. */
final class WorkerProcess implements AutoCloseable {
    private final boolean onJdapl;
    private final Process process;
    private final Writer commands;
    private final BufferedReader answers;

    WorkerProcess(Path jdk, boolean onJdapl, int cpu, List<String> flags) throws IOException {
        this.onJdapl = onJdapl;
        List<String> command = new ArrayList<>(List.of(
                "taskset",
                "-c",
                Integer.toString(cpu),
                jdk.resolve("bin/java").toString(),
                // jdapl never spins in a JVM that has one CPU.
                "-XX:ActiveProcessorCount=2",
                // The threads of a parallel collector would wait for each other on the one CPU.
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-Dio.netty.leakDetection.level=disabled"));
        if (onJdapl) {
            command.add("-Djava.nio.channels.spi.SelectorProvider=" + Counters.PROVIDER);
        }
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Worker.class.getName()));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        commands = process.outputWriter(UTF_8);
        answers = process.inputReader(UTF_8);
    }

    /** Starts a server, and returns its port. */
    int listen(Workload workload) throws IOException {
        return Integer.parseInt(ask("listen " + workload));
    }

    void connect(int port, Workload workload) throws IOException {
        ask("connect " + port + " " + workload);
    }

    /** Returns the nanoseconds of an operation. */
    double turn(int port, Duration length) throws IOException {
        return Double.parseDouble(ask("turn " + port + " " + length.toNanos()));
    }

    void closeEnd(int port) throws IOException {
        ask("close " + port);
    }

    Counters counters() throws IOException {
        if (!onJdapl) {
            return Counters.ZERO;
        }
        long[] fields = Arrays.stream(ask("counters").split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
        return new Counters(fields[0], fields[1], fields[2], fields[3]);
    }

    String reasons() throws IOException {
        return onJdapl ? ask("reasons") : "the JDK's provider";
    }

    long compilationMillis() throws IOException {
        return Long.parseLong(ask("compilation"));
    }

    /** Returns the nanoseconds that each thread has run. The JDK's figure for a process comes in steps of 10 ms. */
    Map<Path, Long> threadCpuNanos() throws IOException {
        Map<Path, Long> nanos = new HashMap<>();
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/task"))) {
            for (Path thread : threads) {
                try {
                    String statistics = Files.readString(thread.resolve("schedstat"));
                    nanos.put(thread, Long.parseLong(statistics.substring(0, statistics.indexOf(' '))));
                } catch (IOException e) {
                    if (Files.exists(thread)) {
                        throw e;
                    }
                }
            }
        }
        return nanos;
    }

    private String ask(String command) throws IOException {
        commands.write(command + "\n");
        commands.flush();
        for (String line; (line = answers.readLine()) != null; ) {
            if (line.startsWith(Worker.ANSWER)) {
                return line.substring(Worker.ANSWER.length());
            }
            System.err.println(line);
        }
        throw new IOException("a worker has ended during '" + command + "'");
    }

    /** Ends the worker's input, at which it exits, and waits for that. */
    @Override
    public void close() throws IOException {
        commands.close();
        answers.lines().forEach(System.err::println);
        process.onExit().join();
    }
}
