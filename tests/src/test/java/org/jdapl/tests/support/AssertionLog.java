package org.jdapl.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Collects the assertions that fail on background threads, where no case would see them. The JVM of the suite and the
 * JVMs that it starts all append to one file, which the property {@value #PROPERTY} names. After each case,
 * {@link AssertionLogListener} fails that case if the file has grown.
 */
public final class AssertionLog {
    private static final String PROPERTY = "jdapl.test.assertionLog";

    /** A loop that fails in every round would otherwise fill the disk. */
    private static final int MAX_RECORDS_PER_JVM = 20;

    /** Limits the search of a chain of causes, which may be circular. */
    private static final int MAX_CAUSES = 20;

    private static final int CANNOT_RECORD_STATUS = 86;
    private static final AtomicInteger RECORDS = new AtomicInteger();

    private static Path file;
    private static int bytesTaken;

    private AssertionLog() {}

    /** Starts to watch the file. Unless a script has named one to share with its proxy, this creates the file. */
    static synchronized void open() {
        if (file != null) {
            return;
        }
        try {
            if (System.getProperty(PROPERTY) == null) {
                System.setProperty(PROPERTY, createFile().toString());
            }
            file = Path.of(System.getProperty(PROPERTY));
            bytesTaken = (int) Files.size(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        recordUncaughtFailures();
    }

    /** Returns what has been recorded since the last call. A case that fails an assertion on purpose calls this itself. */
    public static synchronized String take() {
        awaitLogging();
        try {
            if (Files.size(file) == bytesTaken) {
                return "";
            }
            byte[] bytes = Files.readAllBytes(file);
            String records = new String(bytes, bytesTaken, bytes.length - bytesTaken, UTF_8);
            bytesTaken = bytes.length;
            return records;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the library's thread that passes lines to Log4j, which exists only while there are some. */
    static void awaitLogging() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[2 * root.activeCount()];
        root.enumerate(threads);
        for (Thread thread : threads) {
            if (thread != null && thread.getName().equals("jdapl-log")) {
                Waiting.until("the library has logged its lines", () -> !thread.isAlive());
            }
        }
    }

    /**
     * Records the output of a child JVM if it tells of a failed assertion. This finds an assertion that has ended a
     * thread of a program whose main class is not part of the tests.
     */
    public static void scan(String output) {
        if (output.contains(AssertionError.class.getName())) {
            append("A child process printed:\n" + output + "\n");
        }
    }

    /** Records each assertion that ends a thread of this JVM. */
    public static void recordUncaughtFailures() {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            record(failure, "uncaught");
            System.err.print("Exception in thread \"" + thread.getName() + "\" " + stackTrace(failure));
        });
    }

    /** Records a failure, if it is an AssertionError or is caused by one. */
    static void record(Throwable failure, String context) {
        if (Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .anyMatch(AssertionError.class::isInstance)) {
            append("Thread " + Thread.currentThread().getName() + " of process "
                    + ProcessHandle.current().pid() + ": " + context + ": " + stackTrace(failure));
        }
    }

    /** Some peers run as another user, and Linux may refuse them a file that is directly in a sticky directory. */
    private static Path createFile() throws IOException {
        Path directory = Files.createTempDirectory("jdapl-assertions");
        directory.toFile().deleteOnExit();
        Path created = Files.createFile(directory.resolve("log"));
        created.toFile().deleteOnExit();
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx--x--x"));
        return Files.setPosixFilePermissions(created, PosixFilePermissions.fromString("rw--w--w-"));
    }

    private static void append(String text) {
        String path = System.getProperty(PROPERTY);
        if (path == null || RECORDS.incrementAndGet() > MAX_RECORDS_PER_JVM) {
            return;
        }
        // Unlike a channel, this stream also works on a thread that has been interrupted.
        try (FileOutputStream stream = new FileOutputStream(path, true)) {
            stream.write(text.getBytes(UTF_8));
        } catch (IOException e) {
            // A peer may have run out of descriptors. Its death then fails the case.
            System.err.println("Halting, since this failure cannot be recorded (" + e + "). " + text);
            Runtime.getRuntime().halt(CANNOT_RECORD_STATUS);
        }
    }

    private static String stackTrace(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
