package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.AssertionLog;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.Waiting;
import org.jdapl.tools.Main;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The doctor on machines that are really broken, in a mount namespace. It quotes what the library throws. */
public final class DoctorTest {
    private static final String CONF = """
            scif u2.0 nonthreadsafe default libdaplomcm.so.2 dapl.2.0 "scif0 1" ""
            verbs u2.0 nonthreadsafe default libdaplomcm.so.2 dapl.2.0 "nosuch0 1" ""
            """;
    private static final String HIDE_LIBRARIES = """
            for library in $(/sbin/ldconfig -p | awk '/lib(ibverbs|rdmacm).so.1 / { print $NF }'); do
                mount --bind /dev/null "$library"
            done
            [ ! -d /sys/class/infiniband ] || mount -t tmpfs none /sys/class/infiniband
            """;
    private static final String MOVED = "scif: connected; sent, wrote and read";

    @Test
    public void withoutLibibverbsScif0WorksAndAVerbsEntryNamesThePackage() throws IOException {
        assertContains(doctor(HIDE_LIBRARIES, 0, List.of()), MOVED);
        assertContains(
                doctor(HIDE_LIBRARIES, 1, List.of("-P", "verbs")),
                "verbs: opening the entry: cannot load libibverbs.so.1; install the packages libibverbs1");
    }

    @DataProvider
    public Object[][] mounts() {
        return new Object[][] {{"noexec", "is mounted noexec"}, {"ro", "cannot be written (Read-only file system)"}};
    }

    @Test(dataProvider = "mounts", groups = Groups.SLOW)
    public void aUselessTemporaryDirectoryIsNamedAndTheFixWorks(String option, String cause) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Path directory = scratch.directory();
            // JNR-FFI falls back on the working directory.
            String setUp = "export LC_ALL=C; mount -t tmpfs -o " + option + " none '" + directory + "'; cd '"
                    + directory + "'";
            String temporary = "-Djava.io.tmpdir=" + directory;
            String report = doctor(setUp, 1, List.of("-P", "scif"), temporary);
            assertContains(report, "PROBLEM  JNR-FFI's stub: " + directory + " " + cause);
            assertTrue(
                    report.matches("(?s).*scif: opening the entry: [^\n]*" + Pattern.quote(directory.toString())
                            + "[^\n]*jffi.extract.dir.*"),
                    report);
            Matcher fix = Pattern.compile("give java (\\S+)").matcher(report);
            assertTrue(fix.find(), report);
            assertContains(doctor(setUp, 0, List.of("-P", "scif"), temporary, fix.group(1)), MOVED);
        }
    }

    @DataProvider
    public Object[][] faults() {
        return new Object[][] {
            {"postSend", "a message"}, {"postRdmaWrite", "an RDMA write"}, {"postRdmaRead", "an RDMA read"}
        };
    }

    @Test(dataProvider = "faults", groups = Groups.SLOW)
    public void oneWrongBitIsAProblem(String method, String transfer) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Path directory = scratch.directory();
            String[] flags = CorruptingProvider.install(directory, method + " 1 70000");
            Files.writeString(
                    directory.resolve("META-INF/services/" + Provider.class.getName()), FaultyClient.class.getName());
            Files.writeString(directory.resolve("dat.conf"), CONF, StandardOpenOption.APPEND);
            try (Tool doctor = new Tool("doctor -P ofa-v2-scif0-m", flags)) {
                doctor.fails();
                assertContains(doctor.out(), "wrong data in " + transfer + ": byte 70000");
            }
        }
    }

    /** Gives the fault to the doctor's client only, since a faulty endpoint cannot accept. */
    public static final class FaultyClient implements Provider {

        private final Provider faulty = new CorruptingProvider();

        @Override
        public Set<String> libraries() {
            return faulty.libraries();
        }

        @Override
        public InterfaceAdapter open(RegistryEntry entry) {
            return System.getProperty("sun.java.command").endsWith("server") ? Dat.open("scif") : faulty.open(entry);
        }
    }

    /** Runs the doctor after some shell commands, in a mount namespace, and returns its output. */
    private static String doctor(String setUp, int status, List<String> arguments, String... flags) throws IOException {
        requireNamespaces();
        try (Scratch scratch = new Scratch()) {
            Path conf = Files.writeString(scratch.directory().resolve("dat.conf"), CONF);
            Path output = scratch.directory().resolve("output");
            ProcessBuilder builder = Jvm.command(Main.class.getName());
            List<String> line = builder.command();
            line.addAll(line.size() - 1, List.of(flags));
            line.add(line.size() - 1, "-Djdapl.conf=" + conf);
            line.add("doctor");
            line.addAll(arguments);
            line.addAll(0, List.of("unshare", "-rm", "sh", "-ec", setUp + "\nexec \"$@\"", "sh"));
            int actual = statusOf(builder.redirectErrorStream(true).redirectOutput(output.toFile()));
            String report = Files.readString(output);
            AssertionLog.scan(report);
            assertEquals(actual, status, report);
            return report;
        }
    }

    private static void requireNamespaces() throws IOException {
        if (statusOf(new ProcessBuilder("unshare", "-rm", "mount", "-t", "tmpfs", "none", "/tmp")) != 0) {
            String reason = "this machine refuses mount namespaces (unshare -rm)";
            assertFalse("true".equals(System.getenv("CI")), reason);
            System.err.println("SKIPPED DoctorTest: " + reason);
            throw new SkipException(reason);
        }
    }

    private static int statusOf(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        try {
            Waiting.until("the command ends", () -> !process.isAlive());
            return process.exitValue();
        } finally {
            process.destroyForcibly();
        }
    }
}
