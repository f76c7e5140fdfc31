package org.jdapl.tests.support;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A peer in a child JVM. Closing the peer closes its test endpoint and leaves the JVM to the next case. */
public final class PeerProcess implements Peer {
    private static PeerProcess shared;

    private final Process process;
    private final DataOutputStream commands;
    private final BlockingQueue<PeerMain.Answer> answers = new LinkedBlockingQueue<>();
    private boolean paused;

    private PeerProcess(ProcessBuilder command) {
        try {
            process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        commands = new DataOutputStream(process.getOutputStream());
        Background.run(this::readAnswers);
    }

    /**
     * Returns the JVM that the cases share, with a new test endpoint. A new JVM is started only if the last has been
     * killed.
     */
    public static synchronized PeerProcess shared(String entry) {
        if (shared == null || !shared.process.isAlive()) {
            shared = new PeerProcess(Jvm.command(PeerMain.class.getName()));
        }
        return shared.begin(entry);
    }

    /** Starts a JVM with further environment variables. The caller kills it. */
    public static PeerProcess start(String entry, Map<String, String> environment) {
        return start(entry, environment, List.of(), List.of());
    }

    /** Starts a JVM with further flags, under a command such as {@code taskset -c 0}. */
    public static PeerProcess start(
            String entry, Map<String, String> environment, List<String> wrapper, List<String> jvmFlags) {
        ProcessBuilder command = Jvm.command(PeerMain.class.getName());
        command.environment().putAll(environment);
        command.command().addAll(command.command().size() - 1, jvmFlags);
        command.command().addAll(0, wrapper);
        PeerProcess peer = new PeerProcess(command);
        try {
            return peer.begin(entry);
        } catch (AssertionError e) {
            peer.kill();
            throw e;
        }
    }

    /** Reaches a {@link PeerMain} on another host, through a command that relays its standard input and output. */
    public static PeerProcess behind(List<String> relay) {
        return new PeerProcess(new ProcessBuilder(relay));
    }

    /** Gives the peer a new test endpoint. */
    public PeerProcess begin(String entry) {
        execute(PeerMain.begin(entry));
        return this;
    }

    @Override
    @SuppressWarnings("unchecked") // The result is the query's own.
    public <T> T ask(Query<T> query) {
        return (T) execute(PeerMain.step(query));
    }

    /** Stops all of the peer's threads, as a debugger would. */
    public void pause() {
        paused = true;
        signal("STOP");
        until("the peer has stopped", () -> Proc.isStopped(process.pid()));
    }

    public void resume() {
        signal("CONT");
        paused = false;
    }

    /** Ends the peer with no chance to clean up. */
    public void kill() {
        process.destroyForcibly();
        until("the peer has died", () -> !process.isAlive());
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            if (paused) {
                resume();
            }
            run(TestEndpoint::close);
        }
    }

    private Object execute(PeerMain.Command command) {
        PeerMain.Answer answer;
        try {
            PeerMain.write(commands, command);
            // This wait is longer than the peer's own deadlines, whose failures say more.
            answer = answers.poll(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (IOException | InterruptedException e) {
            kill();
            throw new AssertionError("could not command the peer", e);
        }
        if (answer == null) {
            kill();
            throw new AssertionError("the peer did not answer");
        }
        if (answer.failure() != null) {
            throw new AssertionError("in the peer: " + answer.failure(), answer.failure());
        }
        return answer.result();
    }

    private void readAnswers() {
        try (DataInputStream stream = new DataInputStream(process.getInputStream())) {
            while (true) {
                answers.add((PeerMain.Answer) PeerMain.read(stream));
            }
        } catch (IOException | ClassNotFoundException e) {
            answers.add(new PeerMain.Answer(null, new IOException("its process ended", e)));
        }
    }

    private void signal(String name) {
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
            assertEquals(kill.waitFor(), 0, "the exit status of kill");
        } catch (IOException | InterruptedException e) {
            throw new AssertionError("could not signal the peer", e);
        }
    }
}
