package org.jdapl.tests.interop;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.tests.support.AssertionLog;
import org.jdapl.tests.support.Background;
import org.jdapl.tools.Main;

/**
 * A running command, with all that it prints. Waiting for it costs no CPU time, which the spinning sides of a test need
 * on an emulated machine. Closing ends it.
 */
final class Program implements AutoCloseable {
    private final String name;
    private final StringBuilder output = new StringBuilder();
    private final Writer collector = new Collector();
    private Background<Integer> status;
    private Runnable killer;
    private boolean ended;

    private Program(List<String> command) {
        name = String.join(" ", command);
    }

    /** Starts a process. A C program finds its mcm in the directory {@code jdapl.test.cMcm}, and preloads {@code jdapl.test.cPreload}. */
    static Program start(List<String> command) throws IOException {
        Program program = new Program(command);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        String mcm = System.getProperty("jdapl.test.cMcm");
        if (mcm != null) {
            builder.environment().merge("LD_LIBRARY_PATH", mcm, (others, own) -> own + ":" + others);
        }
        String preload = System.getProperty("jdapl.test.cPreload");
        if (preload != null) {
            builder.environment().merge("LD_PRELOAD", preload, (others, own) -> others + ":" + own);
        }
        Process process = builder.start();
        program.killer = () -> {
            // The process is killed through its handle, which leaves the pipe open to be emptied.
            process.toHandle().destroyForcibly();
            process.onExit().join();
        };
        program.follow(() -> {
            try (Reader printed = process.inputReader()) {
                printed.transferTo(program.collector);
            }
            return process.waitFor();
        });
        return program;
    }

    /** Starts a command line of jdapl on a thread of this JVM, since an emulated machine is slow to start another. */
    static Program inThisJvm(List<String> arguments) {
        Program program = new Program(arguments);
        PrintWriter out = new PrintWriter(program.collector, true);
        program.follow(() -> Main.commandLine().setOut(out).setErr(out).execute(arguments.toArray(String[]::new)));
        program.killer = program.status::interrupt;
        return program;
    }

    /** Waits until the command has printed a match. */
    synchronized MatchResult await(String regex) throws InterruptedException {
        Pattern pattern = Pattern.compile(regex, Pattern.MULTILINE);
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (true) {
            Matcher found = pattern.matcher(output());
            if (found.find()) {
                return found.toMatchResult();
            }
            long left = deadline - System.nanoTime();
            assertTrue(!ended && left > 0, "nothing matches " + regex + " in " + this);
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }

    /** Waits for the exit status 0. */
    void succeeds() {
        succeedsWithin(TIMEOUT);
    }

    void succeedsWithin(Duration limit) {
        endsWith(0, limit);
    }

    /** Waits for the exit status 1, and an explanation. */
    void failsWith(String explanation) {
        endsWith(1, TIMEOUT);
        assertTrue(output().contains(explanation), "'" + explanation + "' is missing from " + this);
    }

    private void endsWith(int expected, Duration limit) {
        int exitStatus;
        try {
            exitStatus = status.result(limit);
        } catch (AssertionError stuck) {
            throw new AssertionError("no end to " + this, stuck);
        }
        assertEquals(exitStatus, expected, "the exit status of " + this);
    }

    /** Returns the first group of each match in what the command has printed so far. */
    List<String> findAll(String regex) {
        return Pattern.compile(regex, Pattern.MULTILINE)
                .matcher(output())
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    /** Asserts what {@link #findAll} returns. */
    void assertFinds(String regex, List<String> expected) {
        assertEquals(findAll(regex).toString(), expected.toString(), "the matches of " + regex + " in " + this);
    }

    /** Sends a process SIGKILL, or interrupts a thread, and waits for its end. */
    void kill() {
        killer.run();
        status.result();
    }

    @Override
    public void close() {
        kill();
        AssertionLog.scan(output());
    }

    @Override
    public String toString() {
        return "'" + name + "', which printed:\n" + output();
    }

    private synchronized String output() {
        return output.toString();
    }

    private void follow(Callable<Integer> run) {
        status = Background.call(() -> {
            try {
                return run.call();
            } finally {
                synchronized (this) {
                    ended = true;
                    notifyAll();
                }
            }
        });
    }

    private final class Collector extends Writer {
        @Override
        public void write(char[] text, int offset, int length) {
            synchronized (Program.this) {
                output.append(text, offset, length);
                Program.this.notifyAll();
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
