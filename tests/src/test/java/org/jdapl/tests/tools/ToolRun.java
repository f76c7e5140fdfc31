package org.jdapl.tests.tools;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.tests.support.Waiting;

/** One run of the jdapl command. Closing ends it. */
abstract class ToolRun implements AutoCloseable {
    private static final Pattern LISTENING = Pattern.compile("TCP port (\\d+), qualifier (\\d+)\\R");

    abstract String out();

    abstract String err();

    abstract boolean hasEnded();

    /** Returns the exit status, once the command has ended. */
    abstract int status();

    @Override
    public abstract void close();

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
                () -> hasEnded() || pattern.matcher(out() + err()).find());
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
        endsWith(1);
        return err();
    }

    void failsWith(String explanation) {
        Tool.assertContains(fails(), explanation);
    }

    /** Waits until the command has refused its command line. */
    void refuses(String explanation) {
        endsWith(2);
        Tool.assertContains(err(), explanation);
        assertEquals(out(), "");
    }

    /** Waits for an exit status with no stack trace, and returns standard output and then standard error. */
    String endsWith(int expected) {
        assertEquals(awaitEnd(), expected, toString());
        assertFalse(err().contains("\tat "), toString());
        return out() + err();
    }

    int awaitEnd() {
        Waiting.until(() -> "the command ends; " + this, this::hasEnded);
        return status();
    }

    @Override
    public String toString() {
        return "standard output:\n" + out() + "standard error:\n" + err();
    }
}
