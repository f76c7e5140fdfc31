package org.jdapl.tools.pair;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jdapl.internal.value.Durations;
import org.jdapl.tools.cli.ChildJvm;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Daemons;
import org.jdapl.tools.cli.ErrorReport;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;

/** Runs the current command twice more, as server and as client, in JVMs like this one. */
final class PairRunner {
    private static final String LISTENING = "jdapl-paired-server-listens ";

    /** After one side has failed, the other side has this long to report what it saw. */
    private static final long GRACE_SECONDS = 2;

    private static final Pattern STOPPED = Pattern.compile("(?m)^State:\\s+[Tt]");

    private final CommandSpec command;
    private final List<String> givenArguments;
    private final CompletableFuture<Optional<String>> listening = new CompletableFuture<>();
    private final List<Process> sides = new ArrayList<>();

    PairRunner(CommandSpec command, List<String> givenArguments) {
        this.command = command;
        this.givenArguments = givenArguments;
    }

    /** Tells the runner where the client can find the server. The paired server calls this. */
    static void announce(CommandSpec command, String location, long qualifier) {
        command.commandLine().getOut().println(LISTENING + location + "," + qualifier);
    }

    /**
     * Makes a paired server or client exit when the runner does. Standard input is a pipe from the runner, and the pipe
     * closes however the runner ends.
     */
    static void endWithParent() {
        Daemons.start("pair-parent", () -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException e) {
                throw new CommandException("lost the pipe from the parent process of --pair", e);
            } finally {
                Runtime.getRuntime().halt(ExitCode.SOFTWARE);
            }
        });
    }

    int run() throws InterruptedException {
        Process server = start(PairOptions.AS_SERVER, Redirect.PIPE);
        Thread relay = Daemons.start("pair-output", () -> relay(server));
        try {
            Optional<String> location = await(listening, "server", server);
            if (location.isEmpty()) {
                succeeded("server", server);
                return ExitCode.SOFTWARE;
            }
            Process client = start(PairOptions.AS_CLIENT + "=" + location.get(), Redirect.INHERIT);
            // A server waits for its client without a deadline, so the runner watches the client.
            Process first = await(server.onExit().applyToEither(client.onExit(), ended -> ended), "client", client);
            Process second = first.equals(server) ? client : server;
            if (first.exitValue() != 0 && !second.waitFor(GRACE_SECONDS, TimeUnit.SECONDS)) {
                succeeded(first.equals(server) ? "server" : "client", first);
                return ExitCode.SOFTWARE;
            }
            boolean serverPassed = succeeded("server", server);
            return succeeded("client", client) && serverPassed ? ExitCode.OK : ExitCode.SOFTWARE;
        } finally {
            for (Process side : sides) {
                // Killing through the handle leaves the pipe open, so that the relay thread can drain it.
                side.toHandle().destroyForcibly();
                side.waitFor();
            }
            relay.join();
        }
    }

    private boolean succeeded(String role, Process side) throws InterruptedException {
        int status = await(side.onExit(), role, side).exitValue();
        // A side that exits with the usual failure status has printed its own reason.
        if (status != ExitCode.OK && status != ExitCode.SOFTWARE) {
            ErrorReport.note(command, "the " + role + " ended with status " + status);
        }
        return status == ExitCode.OK;
    }

    private void relay(Process server) {
        try (BufferedReader output = server.inputReader()) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.startsWith(LISTENING)) {
                    listening.complete(Optional.of(line.substring(LISTENING.length())));
                } else {
                    command.commandLine().getOut().println(line);
                }
            }
        } catch (IOException e) {
            ErrorReport.note(command, "cannot read the server's output: " + e.getMessage());
        } finally {
            listening.complete(Optional.empty());
        }
    }

    private Process start(String sideOption, Redirect output) {
        List<String> arguments = new ArrayList<>(givenArguments);
        arguments.add(arguments.indexOf(command.name()) + 1, sideOption);
        ProcessBuilder builder = ChildJvm.command(
                        ChildJvm.flags(),
                        System.getProperty("java.class.path"),
                        command.root().userObject().getClass(),
                        arguments)
                .redirectOutput(output)
                .redirectError(Redirect.INHERIT);
        try {
            Process side = builder.start();
            sides.add(side);
            return side;
        } catch (IOException e) {
            throw new CommandException("cannot start a process for --pair", e);
        }
    }

    /** Waits for what depends on one side, and fails if that side stays stopped. A side has its own deadlines. */
    private <T> T await(Future<T> result, String role, Process side) throws InterruptedException {
        Duration timeout = command.findOption("--timeout").getValue();
        for (long stopped = 0; stopped <= timeout.toSeconds(); stopped = isStopped(side) ? stopped + 1 : 0) {
            try {
                return result.get(1, TimeUnit.SECONDS);
            } catch (TimeoutException e) {
                // Look at the side's state, and wait again.
            } catch (ExecutionException e) {
                throw new IllegalStateException(e);
            }
        }
        throw new CommandException(
                "the " + role + " has been stopped for " + Durations.seconds(timeout) + " (--timeout)");
    }

    private static boolean isStopped(Process side) {
        try {
            return STOPPED.matcher(Files.readString(Path.of("/proc/" + side.pid() + "/status")))
                    .find();
        } catch (IOException ended) {
            return false;
        }
    }
}
