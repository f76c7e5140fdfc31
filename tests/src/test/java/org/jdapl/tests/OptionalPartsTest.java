package org.jdapl.tests;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.selector.BasicContextSelector;
import org.jdapl.dat.DatException;
import org.jdapl.dat.NotificationObject;
import org.jdapl.internal.common.config.Log;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The library in a JVM whose logging, JMX, Flight Recorder, modules or jars are missing or broken. */
public final class OptionalPartsTest {
    private static final String ENTRY = "ofa-v2-scif0-m";
    private static final String LOG4J = "log4j-";
    private static final String ALLOW_NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
    private static final String DENY_NATIVE_ACCESS = "--illegal-native-access=deny";

    private record Output(String out, String err) {}

    @DataProvider
    public static Object[][] optionalParts() {
        return new Object[][] {
            {LOG4J, "-Djavax.management.builder.initial=example.Absent"},
            {LOG4J, "--limit-modules=java.base,java.logging,jdk.unsupported"},
            {"log4j-core", "-ea"},
        };
    }

    @Test(dataProvider = "optionalParts")
    public void worksAndPrintsNothingWithNoBackEnd(String jarsLeftOut, String flag) throws Exception {
        assertEquals(run(Troubled.class, jarsLeftOut, flag), new Output("done\n", ""));
    }

    @Test(groups = Groups.SLOW)
    public void worksWhenLog4jCannotStart() throws Exception {
        Output output = run(Troubled.class, "none", "-Dlog4j2.contextSelector=" + BrokenSelector.class.getName());
        assertEquals(output.out(), "done\n", output.err());
    }

    @Test
    public void linesReachTheLoggingOfTheJdkBeforeTheProgramExits() throws Exception {
        try (Scratch scratch = new Scratch()) {
            Path configuration = Files.writeString(
                    scratch.directory().resolve("logging.properties"), "handlers=java.util.logging.ConsoleHandler");
            String err = run(Troubled.class, LOG4J, "-Djava.util.logging.config.file=" + configuration)
                    .err();
            assertTrue(err.contains("DAPL_ACK_RETRY is '10'") && err.contains("Exception: on purpose"), err);
        }
    }

    @Test
    public void levelsThatTheProgramGivesTheRootLoggerCountAsABackEnd() throws Exception {
        String err = run(Verbose.class, LOG4J).err();
        assertTrue(err.contains("DAPL_ACK_RETRY is '10'") && err.contains(ENTRY + ": ESTABLISHED"), err);
    }

    @Test
    public void blockedBackEndStallsNothing() throws Exception {
        assertEquals(run(Blocked.class, LOG4J), new Output("done\n", ""));
    }

    @DataProvider
    public static Object[][] neededParts() {
        return new Object[][] {
            {LOG4J, "--limit-modules=java.base,jdk.unsupported", "lacks the module java.logging"},
            {LOG4J, "--limit-modules=java.se", Runtime.version().feature() < 22 ? "module jdk.unsupported" : "opened"},
            {"-native.jar", "-ea", "lacks jffi's native jar"},
            {LOG4J, "-Djffi.extract.dir=/dev/null/absent", "/dev/null/absent cannot be written"},
        };
    }

    @Test(dataProvider = "neededParts")
    public void missingPartIsNamedEachTime(String jarsLeftOut, String flag, String cause) throws Exception {
        Output output = run(OpensTwice.class, jarsLeftOut, flag);
        assertEquals(output.out().lines().filter(line -> line.contains(cause)).count(), 2L, output.toString());
        assertFalse(output.out().contains("noexec"), output.out());
    }

    @Test
    public void deniedNativeAccessNamesTheFlagEachTime() throws Exception {
        if (Runtime.version().feature() < 24) {
            throw new SkipException("Java cannot deny native access before 24");
        }
        Output output = run(OpensTwice.class, LOG4J, DENY_NATIVE_ACCESS);
        assertEquals(
                output.out()
                        .lines()
                        .filter(line -> line.contains(ALLOW_NATIVE_ACCESS))
                        .count(),
                2L,
                output.toString());
    }

    private static Output run(Class<?> program, String jarsLeftOut, String... flags)
            throws IOException, InterruptedException {
        ProcessBuilder builder = Jvm.command(program.getName());
        List<String> command = builder.command();
        int classPath = command.indexOf("-cp") + 1;
        command.set(
                classPath,
                Stream.of(command.get(classPath).split(":", -1))
                        .filter(place ->
                                !Path.of(place).getFileName().toString().contains(jarsLeftOut))
                        .collect(Collectors.joining(":")));
        command.addAll(1, List.of(flags));
        if (command.contains(DENY_NATIVE_ACCESS)) {
            command.remove(ALLOW_NATIVE_ACCESS);
        }
        command.addAll(1, List.of("-XX:TieredStopAtLevel=1", "-Ddapl.dbg.type=0x8b", "-Ddapl.ack.retry=10"));
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        try (Scratch scratch = new Scratch()) {
            Path out = scratch.directory().resolve("out");
            Path err = scratch.directory().resolve("err");
            Process process = builder.redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            boolean ended = process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            process.destroyForcibly().waitFor();
            Output output = new Output(Files.readString(out), Files.readString(err));
            assertTrue(ended && process.exitValue() == 0, output.toString());
            return output;
        }
    }

    /** Logs a warning, the steps of a connection and the fault of a callback. */
    public static final class Troubled {
        public static void main(String[] arguments) {
            useAdapter();
            System.out.println("done");
        }

        static void useAdapter() {
            try (TestEndpoint testEndpoint = TestEndpoint.open(ENTRY)) {
                testEndpoint.memory();
                testEndpoint.connect(testEndpoint.sibling());
                NotificationObject notification = testEndpoint.newNotificationObject(testEndpoint.events());
                CompletableFuture<Void> calledAgain = new CompletableFuture<>();
                notification.setCallback(first -> {
                    notification.setCallback(second -> calledAgain.complete(null));
                    throw new IllegalStateException("on purpose");
                });
                testEndpoint.events().postSoftwareEvent(1);
                until("the next callback has run", calledAgain::isDone);
            }
        }
    }

    /** Keeps the JDK's console handler, and asks it for more. */
    public static final class Verbose {
        public static void main(String[] arguments) {
            Logger root = Logger.getLogger("");
            root.setLevel(Level.FINE);
            root.getHandlers()[0].setLevel(Level.FINE);
            Troubled.useAdapter();
        }
    }

    /** Uses an adapter while the back end is stuck in its first line. */
    public static final class Blocked extends Handler {
        private static final Logger LOGGER = Logger.getLogger("org.jdapl");

        private final CompletableFuture<Void> released = new CompletableFuture<>();
        private final List<String> lines = new CopyOnWriteArrayList<>();

        public static void main(String[] arguments) {
            Blocked handler = new Blocked();
            LOGGER.setUseParentHandlers(false);
            LOGGER.setLevel(Level.ALL);
            LOGGER.addHandler(handler);
            Troubled.useAdapter();
            for (int i = 0; i < 10_000; i++) {
                Log.QUIET.warn("more");
            }
            until("the back end has a line", () -> !handler.lines.isEmpty());
            assertEquals(handler.lines.size(), 1);

            handler.released.complete(null);
            until(
                    "the loss is reported",
                    () -> handler.lines.get(handler.lines.size() - 1).matches("\\d+ lines were dropped.*"));
            assertTrue(handler.lines.stream().anyMatch(line -> line.startsWith(ENTRY + ": ESTABLISHED")));
            System.out.println("done");
        }

        @Override
        public void publish(LogRecord line) {
            lines.add(line.getMessage());
            released.join();
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }

    /** The JVM reports the cause of a failed initialisation only the first time. */
    public static final class OpensTwice {
        public static void main(String[] arguments) {
            for (int i = 0; i < 2; i++) {
                try {
                    Dat.open(ENTRY).close();
                    System.out.println("opened");
                } catch (DatException e) {
                    System.out.println(e.getMessage());
                }
            }
        }
    }

    /** Makes every request for a logger throw. */
    public static final class BrokenSelector extends BasicContextSelector {
        @Override
        public LoggerContext getContext(String caller, ClassLoader loader, boolean current, URI configuration) {
            throw new IllegalStateException("broken on purpose");
        }
    }
}
