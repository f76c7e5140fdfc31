package org.jdapl.tests.tools;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Waiting;
import org.jdapl.tools.Main;

/** The jdapl command on a thread of this JVM, which is far quicker to start than a {@link Tool}. Closing ends it. */
final class ToolThread implements AutoCloseable {
    private static final Pattern LISTENING = Pattern.compile("TCP port (\\d+), qualifier (\\d+)\\R");

    private final StringWriter output = new StringWriter();
    private final Background<Integer> status;
    private volatile boolean ended;

    /** Starts the command with arguments that blanks separate. */
    ToolThread(String arguments) {
        PrintWriter out = new PrintWriter(output, true);
        status = Background.call(() -> {
            try {
                return Main.commandLine()
                        .setOut(out)
                        .setErr(out)
                        .execute(arguments.strip().split(" +", -1));
            } finally {
                ended = true;
            }
        });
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
                () -> pattern + " appears in " + output,
                () -> ended || pattern.matcher(output.toString()).find());
        Matcher found = pattern.matcher(output.toString());
        assertTrue(found.find(), pattern + " is not in " + output);
        return found;
    }

    String succeeds() {
        return endsWith(0);
    }

    String fails() {
        return endsWith(1);
    }

    /** Waits for an exit status with no stack trace, and returns standard output and standard error together. */
    String endsWith(int expected) {
        Waiting.until(() -> "the command ends; " + output, () -> ended);
        String printed = output.toString();
        assertEquals(status.result(), expected, printed);
        assertFalse(printed.contains("\tat "), printed);
        return printed;
    }

    @Override
    public void close() {
        status.interrupt();
        status.result();
    }
}
