package org.jdapl.benchmarks.programs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A program to run, with a server beside it if it needs one.
 *
 * @param server empty if there is none
 * @param awaited a command that succeeds once the server is ready, or empty if the client waits by itself
 */
public record Job(List<String> client, List<String> server, List<String> awaited) {
    private static final long TIMEOUT_SECONDS = 600;

    /** What the client printed, and when it was started, in nanoseconds of the day's clock. */
    public record Output(String text, long started) {
        /** Returns the number in the last match of a pattern's group. */
        public double number(String pattern) {
            Matcher matcher = Pattern.compile(pattern, Pattern.MULTILINE).matcher(text);
            return Double.parseDouble(matcher.results()
                    .reduce((earlier, later) -> later)
                    .orElseThrow(() -> new IllegalStateException("found no " + pattern + " in:\n" + text))
                    .group(1));
        }
    }

    public static Job of(List<String> client) {
        return new Job(client, List.of(), List.of());
    }

    public Output run() throws IOException, InterruptedException {
        List<Process> running = new ArrayList<>();
        Path clientLog = Files.createTempFile("jdapl-bench", ".log");
        Path serverLog = Files.createTempFile("jdapl-bench", ".log");
        try {
            if (!server.isEmpty()) {
                running.add(start(server, serverLog));
                while (!awaited.isEmpty()
                        && running.get(0).isAlive()
                        && start(awaited, clientLog).waitFor() != 0) {
                    Thread.sleep(20);
                }
            }
            long started = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
            running.add(0, start(client, clientLog));
            for (Process process : running) {
                if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS) || process.exitValue() != 0) {
                    throw new IOException(String.join(" ", client) + " failed:\n" + Files.readString(clientLog)
                            + Files.readString(serverLog));
                }
            }
            return new Output(Files.readString(clientLog), started);
        } finally {
            for (Process process : running) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
            Files.delete(clientLog);
            Files.delete(serverLog);
        }
    }

    private static Process start(List<String> command, Path log) throws IOException {
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }
}
