package org.jdapl.tests.tools;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.Waiting;
import org.jdapl.tools.Main;

/** The jdapl command in a JVM of its own. Closing kills it. */
final class Tool implements AutoCloseable {
    /** For a server: meet wherever there is room. */
    static final String ANYWHERE = " --port 0 --qualifier 0";

    private static final Pattern LISTENING = Pattern.compile("TCP port (\\d+), qualifier (\\d+)\\R");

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

    /** Waits until this server listens, and returns the arguments that lead a client to it. */
    String clientArguments() {
        MatchResult place = place();
        return " -h 127.0.0.1 --port " + place.group(1) + " --qualifier " + place.group(2);
    }

    /** Waits until this server listens, and returns its port and its qualifier as groups 1 and 2. */
    MatchResult place() {
        return awaitOutput(LISTENING);
    }

    MatchResult awaitOutput(Pattern pattern) {
        Waiting.until(
                () -> pattern + " appears in " + this,
                () -> !process.isAlive() || pattern.matcher(out() + err()).find());
        Matcher found = pattern.matcher(out() + err());
        assertTrue(found.find(), pattern + " is not in " + this);
        return found;
    }

    /** Waits for success, and returns standard output. */
    String succeeds() {
        assertEquals(awaitEnd(), 0, toString());
        return out();
    }

    /** Waits for a failure with no stack trace, and returns standard error. */
    String fails() {
        assertEquals(awaitEnd(), 1, toString());
        assertFalse(err().contains("\tat "), toString());
        return err();
    }

    void failsWith(String explanation) {
        assertContains(fails(), explanation);
    }

    String out() {
        return read(out);
    }

    String err() {
        return read(err);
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
        scratch.close();
    }

    @Override
    public String toString() {
        return "standard output:\n" + out() + "standard error:\n" + err();
    }

    int awaitEnd() {
        Waiting.until(() -> "the command ends; " + this, () -> !process.isAlive());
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
