package org.jdapl.tests;

import static org.testng.Assert.assertEquals;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Jvm;

/** A program of {@code examples/}, run from its source. */
final class Example implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;

    Example(String name, String... arguments) throws IOException {
        ProcessBuilder command = Jvm.command(
                        Path.of("..", "examples", name + ".java").toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        command.command().addAll(List.of(arguments));
        process = command.start();
        output = process.inputReader(StandardCharsets.UTF_8);
    }

    String nextLine() {
        return Objects.requireNonNull(Background.call(output::readLine).result(), "it ended early");
    }

    /** Waits for it to end with success, and returns the rest of its lines. */
    List<String> succeeds() throws InterruptedException {
        List<String> lines = Background.call(() -> output.lines().toList()).result();
        assertEquals(process.waitFor(), 0, lines.toString());
        return lines;
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
