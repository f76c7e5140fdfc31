package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.Test;

/** The doctor checks what an application would get, and not what the command has. */
@Test(groups = Groups.SLOW)
public final class DoctorConditionsTest {
    private static final String SCIF = "scif u2.0 nonthreadsafe default libdaplomcm.so.2 dapl.2.0 \"scif0 1\" \"\"";
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @Test
    public void twoOtherProcessesRunWithJmxAndWithoutTheLaunchersFlag() throws IOException {
        try (Scratch scratch = new Scratch();
                Tool doctor = withProvider(scratch, "doctor -P tell", "tell")) {
            doctor.succeeds();
            List<String> told =
                    doctor.err().lines().filter(line -> line.startsWith("jmx ")).toList();
            assertEquals(Set.copyOf(told).size(), 2, doctor.err());
            for (String line : told) {
                assertContains(line, "jmx null, native access false, in ");
                assertFalse(line.endsWith(" " + doctor.handle().pid()), line);
            }
        }
    }

    @Test
    public void aDriverThatCrashesOrHangsLeavesTheNextEntryAlone() throws IOException {
        try (Scratch scratch = new Scratch();
                Tool doctor = withProvider(scratch, "doctor --timeout 15", "crash", "hang")) {
            doctor.fails();
            assertContains(doctor.out(), "crash: opening the entry: the server's JVM ended with status 77");
            assertContains(doctor.out(), "hang: opening the entry: timed out after 15 s");
            assertContains(doctor.out(), "scif: connected");
        }
    }

    @Test
    public void infoGivesUpOnADriverThatHangs() throws IOException {
        try (Scratch scratch = new Scratch();
                Tool info = withProvider(scratch, "info -P hang --timeout 1", "hang")) {
            info.failsWith("hang has not opened in 1 s");
        }
    }

    @Test
    public void anApplicationsClassPathIsChecked() throws IOException {
        String lacking = Stream.of(CLASS_PATH.split(File.pathSeparator, -1))
                .filter(part -> !part.contains("provider-mcm") && !part.contains("picocli"))
                .collect(Collectors.joining(File.pathSeparator));
        try (Tool mcm = new Tool("doctor -P ofa-v2-scif0-m --class-path " + lacking);
                Tool scm = new Tool("doctor -P ofa-v2-scif0 --class-path " + lacking)) {
            mcm.fails();
            assertContains(mcm.out(), "no provider for the library");
            assertContains(scm.succeeds(), "ofa-v2-scif0: connected");
        }
    }

    @Test
    public void aClassPathWithoutTheLibraryIsNotBlamedOnAnEntry() throws IOException {
        try (Scratch empty = new Scratch();
                Tool doctor = new Tool("doctor --class-path " + empty.directory())) {
            doctor.fails();
            assertContains(doctor.out(), "starting an application: its JVM ended with status 1");
            assertContains(doctor.out(), "a --class-path must have jdapl's jars");
            assertContains(doctor.out(), "Not healthy: 1 problem");
            assertContains(doctor.err(), "NoClassDefFoundError: org/jdapl/");
        }
    }

    @Test
    public void aClassPathWithoutTheLibraryIsReportedWhereOnlyAProxyMayHaveTheDevices() throws IOException {
        try (Scratch empty = new Scratch();
                ProxyRig rig = new ProxyRig().start()) {
            Files.writeString(rig.entries, SCIF.replace("scif0", "mlx9_9"));
            try (Tool doctor = new Tool("doctor --class-path " + empty.directory(), "-Djdapl.conf=" + rig.entries)) {
                doctor.fails();
                assertContains(doctor.out(), "starting an application: its JVM ended with status 1");
                assertContains(doctor.out(), "Not healthy: 1 problem");
            }
        }
    }

    @Test
    public void anEntryThatOnlyTheArchiveHasIsNotAnApplications() throws IOException {
        try (Scratch archive = new Scratch()) {
            Files.writeString(archive.directory().resolve("dat.conf"), SCIF);
            String launcher = "-Dorg.jdapl.launcher.conf=" + archive.directory();
            try (Tool info = new Tool("info -P scif", launcher);
                    Tool doctor = new Tool("doctor -P scif", launcher);
                    Tool fixed = new Tool("doctor -P scif", launcher, "-Djdapl.conf.dir=" + archive.directory())) {
                info.succeeds();
                doctor.fails();
                assertContains(doctor.out(), "fix: set JDAPL_CONF_DIR=" + archive.directory());
                assertContains(fixed.succeeds(), "Healthy: 0 problems");
                assertFalse(fixed.out().contains("JDAPL_CONF_DIR"), fixed.out());
            }
        }
    }

    @Test
    public void archivesDirectoryGivesWayToAnySpellingOfTheSetting() throws IOException {
        try (Scratch archive = new Scratch();
                Scratch own = new Scratch()) {
            Files.writeString(own.directory().resolve("dat.conf"), SCIF);
            try (Tool info = new Tool(
                    "info -P scif",
                    "-Dorg.jdapl.launcher.conf=" + archive.directory(),
                    "-DJDAPL_CONF_DIR=" + own.directory())) {
                info.succeeds();
            }
        }
    }

    @Test
    public void mistypedSettingsAreWarningsAndTheDirectoryOfScif0IsNamed() throws IOException {
        try (Scratch scratch = new Scratch();
                Tool doctor = new Tool(
                        "doctor -P ofa-v2-scif0-m",
                        "-Ddapl.ack.retry=10",
                        "-Djdapl.spin.micro=5",
                        "-Dstore.password=secret",
                        "-Djdapl.scif.dir=" + scratch.directory())) {
            String report = doctor.succeeds();
            assertContains(report, "warning  settings: the setting DAPL_ACK_RETRY is '10'");
            assertContains(report, "warning  settings: there is no setting jdapl.spin.micro");
            assertContains(report, "JDAPL_SCIF_DIR must be the directory that is " + scratch.directory() + " here");
            assertFalse(report.contains("secret"), report);
            assertFalse(doctor.err().contains("setting"), doctor.err());
        }
    }

    @Test
    public void aTrimmedRuntimeIsAProblemThatNamesTheModule() throws IOException {
        try (Tool doctor = new Tool("doctor -P ofa-v2-scif0-m", "--limit-modules=java.se")) {
            doctor.fails();
            assertTrue(
                    doctor.out().matches("(?s).*PROBLEM  ofa-v2-scif0-m: opening the entry: [^\n]*jdk.unsupported.*"),
                    doctor.out());
        }
    }

    /** Does what the entry's name says. */
    public static final class Misbehaving implements Provider {
        @Override
        public Set<String> libraries() {
            return Set.of("libdaplmisbehaving");
        }

        @Override
        public InterfaceAdapter open(RegistryEntry entry) {
            switch (entry.name()) {
                case "crash" -> Runtime.getRuntime().halt(77);
                case "hang" -> new Semaphore(0).acquireUninterruptibly();
                default -> {
                    String flags = ManagementFactory.getRuntimeMXBean()
                            .getInputArguments()
                            .toString();
                    System.err.println("jmx " + System.getProperty("jdapl.jmx") + ", native access "
                            + flags.contains("--enable-native-access") + ", in "
                            + ProcessHandle.current().pid());
                }
            }
            return Dat.open("scif");
        }
    }

    private static Tool withProvider(Scratch scratch, String arguments, String... entries) throws IOException {
        Path services = Files.createDirectories(scratch.directory().resolve("META-INF/services"));
        Files.writeString(services.resolve(Provider.class.getName()), Misbehaving.class.getName());
        Stream<String> lines =
                Stream.of(entries).map(name -> SCIF.replaceFirst("scif", name).replace("omcm", "misbehaving"));
        Path conf = Files.write(
                scratch.directory().resolve("dat.conf"),
                Stream.concat(lines, Stream.of(SCIF)).toList());
        return new Tool(
                arguments,
                "-Djdapl.conf=" + conf,
                "-Dorg.jdapl.launcher.conf=",
                "-cp",
                CLASS_PATH + File.pathSeparator + scratch.directory());
    }
}
