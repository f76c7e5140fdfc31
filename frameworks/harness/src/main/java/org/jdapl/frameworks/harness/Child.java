package org.jdapl.frameworks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A process that takes commands on its standard input, and answers each with a line. */
final class Child {
    private static final long TIMEOUT_SECONDS = 120;
    private static final int STATUS_AFTER_SIGTERM = 143;

    private final String name;
    private final Process process;
    private final BufferedReader answers;
    private final Writer commands;

    Child(String name, Process process) {
        this.name = name;
        this.process = process;
        answers = process.inputReader(UTF_8);
        commands = process.outputWriter(UTF_8);
    }

    /** Waits for a line that starts with some words, and returns the rest of it. */
    String await(String start) throws IOException {
        // A read from a pipe has no timeout, but it ends with the process.
        CompletableFuture<Boolean> timer =
                new CompletableFuture<Boolean>().orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        var unused = timer.exceptionally(timeout -> kill());
        try {
            for (String line = answers.readLine(); line != null; line = answers.readLine()) {
                if (line.startsWith(start)) {
                    return line.substring(start.length()).strip();
                }
            }
            throw new IOException("the " + name
                    + (timer.isDone() ? " took too long to print '" : " ended before it printed '") + start + "'");
        } finally {
            timer.complete(true);
        }
    }

    /** Sends a command, and returns what follows "done" in its answer. */
    String ask(String command) throws IOException {
        commands.write(command + "\n");
        commands.flush();
        return await("done");
    }

    /** Ends the standard input, and waits for a clean exit, and for that of the descendants. */
    void finish() throws IOException, InterruptedException {
        List<ProcessHandle> descendants = process.descendants().toList();
        commands.close();
        expectExit(0);
        for (ProcessHandle descendant : descendants) {
            awaitExit(descendant);
        }
    }

    /** Sends SIGTERM, and waits until the shutdown hooks have run. */
    void terminate() throws IOException, InterruptedException {
        process.toHandle().destroy();
        expectExit(STATUS_AFTER_SIGTERM);
    }

    /** Kills the process and its descendants, and returns whether it was still there. */
    boolean kill() {
        // Listed first, since orphans are no longer descendants. Killed last, so that none is replaced.
        List<ProcessHandle> descendants = process.descendants().toList();
        boolean killed = process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        return killed;
    }

    private void expectExit(int expected) throws IOException, InterruptedException {
        awaitExit(process.toHandle());
        int status = process.waitFor();
        if (status != expected) {
            throw new IOException("the " + name + " exited with status " + status);
        }
    }

    private void awaitExit(ProcessHandle handle) throws IOException, InterruptedException {
        try {
            handle.onExit().get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            handle.destroyForcibly();
            throw new IOException("process " + handle.pid() + " of the " + name + " did not exit", e);
        }
    }
}
