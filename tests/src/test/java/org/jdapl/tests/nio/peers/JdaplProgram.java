package org.jdapl.tests.nio.peers;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.Waiting;
import org.testng.Assert;

/** A program in a JVM of its own, which has the self-contained jar and the flag, and nothing else of jdapl. */
final class JdaplProgram implements Program {
    static final Path JAR = Path.of("nio/target/jdapl-nio.jar").toAbsolutePath();
    static final String FLAG = "-Djava.nio.channels.spi.SelectorProvider=org.jdapl.nio.JdaplSelectorProvider";

    private final Path log;
    private final Process process;

    /** Starts the JVM under a command such as {@code nsenter}, with system properties given as {@code name=value}. */
    JdaplProgram(List<String> wrapper, String... settings) throws IOException {
        assertTrue(Files.exists(JAR), JAR + " is not built");
        log = Files.createTempFile("jdapl", ".log");
        ProcessBuilder builder = Jvm.command(ProgramMain.class.getName()).redirectError(log.toFile());
        List<String> command = builder.command();
        command.remove("--enable-native-access=ALL-UNNAMED");
        command.set(command.indexOf("-cp") + 1, JAR + ":" + placeOf(ProgramMain.class) + ":" + placeOf(Assert.class));
        command.addAll(command.size() - 1, List.of(FLAG, "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
        command.addAll(
                command.size() - 1,
                Stream.of(settings).map(setting -> "-D" + setting).toList());
        command.addAll(0, wrapper);
        process = builder.start();
    }

    @Override
    @SuppressWarnings("unchecked") // The result is the query's own.
    public synchronized <T> T ask(Query<Sockets, T> query) {
        post(query);
        // This wait is longer than the program's own deadlines, whose failures say more.
        ProgramMain.Answer answer = Background.call(
                        () -> (ProgramMain.Answer) new ObjectInputStream(process.getInputStream()).readObject())
                .result(TIMEOUT.multipliedBy(2));
        if (answer.failure() != null) {
            throw new AssertionError("in the program: " + answer.failure(), answer.failure());
        }
        return (T) answer.result();
    }

    /** Starts the program's last step. Its main method returns after that, unless the step exits. */
    void finishWith(Action<Sockets> action) throws IOException {
        post(sockets -> {
            try {
                action.on(sockets);
            } catch (Exception | AssertionError e) {
                // Nobody reads the answer, so the failure must end the program.
                throw new Error(e);
            }
            return null;
        });
        process.getOutputStream().close();
    }

    Counts counts() {
        return ask(sockets -> Counts.now());
    }

    /** Sends SIGTERM. */
    void terminate() {
        process.toHandle().destroy();
    }

    void kill() {
        process.toHandle().destroyForcibly();
        awaitExit();
    }

    /** Stops all of the program's threads, as a debugger would. */
    void pause() {
        Shell.run("kill -STOP " + process.pid());
        until("the program has stopped", () -> Proc.isStopped(process.pid()));
    }

    void resume() {
        Shell.run("kill -CONT " + process.pid());
    }

    int awaitExit() {
        return Waiting.result(process.onExit()).exitValue();
    }

    /** Kills the program, and fails if one of its threads, the provider's included, has died of an exception. */
    @Override
    public void close() throws IOException {
        kill();
        String errors = Files.readString(log);
        Files.delete(log);
        assertFalse(errors.contains("Exception in thread") || errors.contains("AssertionError"), errors);
    }

    private void post(Query<Sockets, ?> query) {
        try {
            ProgramMain.write(process.getOutputStream(), query);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String placeOf(Class<?> type) {
        return Path.of(URI.create(
                        type.getProtectionDomain().getCodeSource().getLocation().toString()))
                .toString();
    }
}
