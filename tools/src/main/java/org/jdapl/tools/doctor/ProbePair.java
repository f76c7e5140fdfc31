package org.jdapl.tools.doctor;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.value.Durations;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Daemons;
import org.jdapl.tools.doctor.Probe.Report;
import org.jspecify.annotations.Nullable;

/**
 * Runs loopback checks between two {@link Probe} processes. The processes serve one entry after another, and are
 * replaced after a failure, so neither a crash nor a driver that never returns affects the next check.
 */
final class ProbePair implements LoopbackCheck, AutoCloseable {
    private static final List<String> ROLES = List.of(Probe.SERVER, "client");

    private final Function<String, ProcessBuilder> commandOfRole;
    private final Duration timeout;
    private final Consumer<String> otherOutput;
    private final List<Process> probes = new ArrayList<>();
    private final Set<String> deviceMemory = new LinkedHashSet<>();
    private BlockingQueue<Line> reports = new LinkedBlockingQueue<>();

    /** A probe's report. One without a kind says that the probe has ended. */
    private record Line(@Nullable Report kind, String text) {}

    /** The consumer gets what the probes print besides their reports, on other threads. */
    ProbePair(Function<String, ProcessBuilder> commandOfRole, Duration timeout, Consumer<String> otherOutput) {
        this.commandOfRole = commandOfRole;
        this.timeout = timeout;
        this.otherOutput = otherOutput;
    }

    @Override
    public Outcome run(String entry) throws InterruptedException {
        if (probes.isEmpty()) {
            ROLES.forEach(this::start);
        }
        long deadline = System.nanoTime() + timeout.toNanos();
        Step step = Step.OPEN;
        boolean listening = false;
        int passed = 0;
        request(probes.get(0), entry);
        while (true) {
            Line line = reports.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (line == null || line.kind() == null) {
                close();
                return new Failed(
                        step,
                        line == null ? "timed out after " + Durations.seconds(timeout) + " (--timeout)" : line.text(),
                        null);
            }
            String[] words = line.text().split(" ", 3);
            switch (line.kind()) {
                case STEP -> step = Step.valueOf(words[0]);
                case DEVICE_MEMORY -> deviceMemory.add(line.text());
                case LISTENING -> {
                    listening = true;
                    request(probes.get(1), line.text() + "," + entry);
                }
                case PASSED -> {
                    if (++passed == probes.size()) {
                        return new Passed(words[0], Boolean.parseBoolean(words[1]));
                    }
                }
                case FAILED -> {
                    Step failed = Step.valueOf(words[0]);
                    if (listening || failed != Step.OPEN) {
                        close();
                    }
                    return new Failed(
                            failed, words[2], words[1].equals(Probe.NO_TYPE) ? null : ReturnType.valueOf(words[1]));
                }
            }
        }
    }

    /** Returns the findings of {@link DeviceMemoryCheck} for the cards of the entries that have been run. */
    Set<String> deviceMemory() {
        return deviceMemory;
    }

    @Override
    public void close() {
        probes.forEach(Process::destroyForcibly);
        probes.clear();
        reports = new LinkedBlockingQueue<>();
    }

    private void start(String role) {
        try {
            Process probe = commandOfRole.apply(role).redirectErrorStream(true).start();
            probes.add(probe);
            BlockingQueue<Line> queue = reports;
            Daemons.start("doctor-" + role, () -> queue.add(relay(role, probe, queue)));
        } catch (IOException e) {
            throw new CommandException("cannot start the " + role + " of the loopback check", e);
        }
    }

    /** Passes on a probe's output, and returns how the probe ended. */
    private Line relay(String role, Process probe, BlockingQueue<Line> queue) {
        boolean started = false;
        try (BufferedReader output = probe.inputReader(StandardCharsets.UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                int mark = line.indexOf(Probe.MARK);
                if (mark < 0) {
                    otherOutput.accept(line);
                } else {
                    String[] parts = line.substring(mark + Probe.MARK.length()).split(" ", 2);
                    queue.add(new Line(Report.valueOf(parts[0]), parts[1]));
                    started = true;
                }
            }
            String end = " ended with status " + probe.waitFor() + "; its output is on standard error";
            return started
                    ? new Line(null, "the " + role + "'s JVM" + end)
                    : new Line(Report.FAILED, Step.START + " " + Probe.NO_TYPE + " its JVM" + end);
        } catch (IOException | InterruptedException e) {
            return new Line(null, "the " + role + "'s output cannot be read: " + e);
        }
    }

    /** A probe that has ended cannot be written to, and its relay reports that. */
    private static void request(Process probe, String line) {
        new PrintWriter(probe.outputWriter(StandardCharsets.UTF_8), true).println(line);
    }
}
