package org.jdapl.tools.pair;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.ErrorReport;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;

/** Runs the current command twice more, as server and as client, in JVMs like this one. */
final class PairRunner {
    private static final String LISTENING = "jdapl-paired-server-listens ";

    /** After one side has failed, the other side has this long to report what it saw. */
    private static final long GRACE_SECONDS = 2;

    /** The JVM's input arguments already include the flags in these variables, so a child must not read them again. */
    private static final List<String> FLAG_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private final CommandSpec command;
    private final CompletableFuture<Optional<String>> listening = new CompletableFuture<>();
    private final List<Process> sides = new ArrayList<>();

    PairRunner(CommandSpec command) {
        this.command = command;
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
        startDaemon("jdapl-pair-parent", () -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException e) {
                throw new CommandException("lost the pipe from the pair's runner", e);
            } finally {
                Runtime.getRuntime().halt(ExitCode.SOFTWARE);
            }
        });
    }

    int run() throws InterruptedException {
        Process server = start(RoleOptions.AS_SERVER, Redirect.PIPE);
        Thread relay = startDaemon("jdapl-pair-output", () -> relay(server));
        try {
            Optional<String> location = listening.join();
            if (location.isEmpty()) {
                succeeded("server", server);
                return ExitCode.SOFTWARE;
            }
            Process client = start(RoleOptions.AS_CLIENT + "=" + location.get(), Redirect.INHERIT);
            Process first = server.onExit()
                    .applyToEither(client.onExit(), ended -> ended)
                    .join();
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
        int status = side.waitFor();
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
        List<String> arguments =
                new ArrayList<>(command.root().commandLine().getParseResult().originalArgs());
        arguments.add(arguments.indexOf(command.name()) + 1, sideOption);
        List<String> line = jvm();
        line.add(command.root().userObject().getClass().getName());
        line.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(line).redirectOutput(output).redirectError(Redirect.INHERIT);
        FLAG_VARIABLES.forEach(builder.environment()::remove);
        try {
            Process side = builder.start();
            sides.add(side);
            return side;
        } catch (IOException e) {
            throw new CommandException("cannot start a side of the pair", e);
        }
    }

    private static List<String> jvm() {
        List<String> line = new ArrayList<>();
        line.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        for (String flag : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            // A debugger's port cannot be shared.
            if (!flag.startsWith("-agentlib:jdwp")) {
                line.add(flag);
            }
        }
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("jdapl.")) {
                line.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        line.add("-cp");
        line.add(System.getProperty("java.class.path"));
        return line;
    }

    private static Thread startDaemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
