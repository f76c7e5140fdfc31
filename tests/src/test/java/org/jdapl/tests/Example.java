package org.jdapl.tests;

import static org.testng.Assert.assertEquals;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jdapl.tests.support.AssertionLog;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.Scratch;

/** A program of {@code examples/}, run from its source. */
final class Example implements AutoCloseable {
    private final Scratch scratch = new Scratch();
    private final Path errors = scratch.directory().resolve("errors");
    private final Process process;
    private final BufferedReader output;

    Example(String name, String... arguments) throws IOException {
        ProcessBuilder command = Jvm.command(
                        Path.of("..", "examples", name + ".java").toString())
                .redirectError(errors.toFile());
        command.command().addAll(List.of(arguments));
        process = command.start();
        output = process.inputReader(StandardCharsets.UTF_8);
    }

    void type(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
    }

    void endInput() throws IOException {
        process.getOutputStream().close();
    }

    String nextLine() {
        return Objects.requireNonNull(Background.call(output::readLine).result(), "it ended early");
    }

    /** Waits for the program to end with success, and returns the rest of its lines. */
    List<String> succeeds() throws InterruptedException {
        List<String> lines = Background.call(() -> output.lines().toList()).result();
        assertEquals(process.waitFor(), 0, lines.toString());
        return lines;
    }

    @Override
    public void close() throws IOException {
        try (scratch) {
            process.destroyForcibly().onExit().join();
            String printed = new String(Files.readAllBytes(errors), StandardCharsets.UTF_8);
            System.err.print(printed);
            AssertionLog.scan(printed);
        }
    }
}
