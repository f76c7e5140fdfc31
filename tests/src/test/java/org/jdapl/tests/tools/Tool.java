package org.jdapl.tests.tools;

import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.tests.support.AssertionLog;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tools.Main;

/** The jdapl command in a JVM of its own. Closing this object kills the process. */
final class Tool extends ToolRun {
    /** These flags let a server choose a free port and a free qualifier. */
    static final String ANYWHERE = " --port 0 --qualifier 0";

    private final Scratch scratch = new Scratch();
    private final Path out = scratch.directory().resolve("out");
    private final Path err = scratch.directory().resolve("err");
    private final Process process;

    /** Starts the command with arguments that blanks separate. */
    Tool(String arguments, String... jvmFlags) throws IOException {
        ProcessBuilder builder = Jvm.command(Main.class.getName());
        if (!arguments.startsWith("perf")) {
            // These runs are over before the optimizing compiler would pay for the CPU that it takes.
            builder.command().add(1, "-XX:TieredStopAtLevel=1");
        }
        builder.command().addAll(builder.command().size() - 1, List.of(jvmFlags));
        builder.command().addAll(List.of(arguments.strip().split(" +", -1)));
        process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    }

    @Override
    String out() {
        return read(out);
    }

    @Override
    String err() {
        return read(err);
    }

    /** Gives the command all of its standard input. */
    Tool feed(String input) throws IOException {
        try (OutputStream stream = process.getOutputStream()) {
            stream.write(input.getBytes(StandardCharsets.UTF_8));
        }
        return this;
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    static void assertContains(String text, String part) {
        assertTrue(text.contains(part), "'" + part + "' is not in:\n" + text + "\n");
    }

    /** Returns a number from the command's JSON. */
    static double number(String json, String name) {
        Matcher member = Pattern.compile("\"" + name + "\": ([0-9.]+)[,}]").matcher(json);
        assertTrue(member.find(), name + " is not in " + json);
        return Double.parseDouble(member.group(1));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        AssertionLog.scan(err());
        scratch.close();
    }

    @Override
    boolean hasEnded() {
        return !process.isAlive();
    }

    @Override
    int status() {
        return process.exitValue();
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
