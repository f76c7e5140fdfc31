package org.jdapl.registry;

import static org.jdapl.registry.Fixtures.assertContains;
import static org.jdapl.registry.Fixtures.assertNotFound;
import static org.jdapl.registry.Fixtures.directory;
import static org.jdapl.registry.Fixtures.file;
import static org.jdapl.registry.Fixtures.line;
import static org.jdapl.registry.Fixtures.names;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.expectThrows;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdapl.dat.DatException;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.value.NamedValue;
import org.testng.annotations.Test;

public class LoadTest {
    private static final String SHIPPED = "classpath:org/jdapl/conf/dat.conf";
    private static final String DEFAULT = "ofa-v2-scif0-m";

    private static Registry load(Map<String, String> settings, Path... systemFiles) {
        return new Registry(
                ConfFiles.find(NamedValue.of(select(settings, true), select(settings, false)), List.of(systemFiles)));
    }

    private static Map<String, String> select(Map<String, String> settings, boolean properties) {
        return settings.entrySet().stream()
                .filter(each -> each.getKey().contains(".") == properties)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Test
    public void shippedFileServesAMachineWithNone() throws IOException {
        Registry registry = load(Map.of(), directory().resolve("absent"));
        assertEquals(registry.sources(), List.of(SHIPPED));
        assertEquals(registry.problems(), List.of());
        RegistryEntry entry = registry.entries().get(names(registry).indexOf(DEFAULT));
        assertEquals(List.of(entry.library(), entry.adapterParameters()), List.of("libdaplomcm.so.2", "scif0 1"));
    }

    @Test
    public void firstSystemFileComesBeforeTheShippedOne() throws IOException {
        Path system = file(line("site"));
        Registry registry = load(Map.of(), directory().resolve("absent"), system, file(line("ignored")));
        assertEquals(registry.sources(), List.of(system.toString(), SHIPPED));
        List<String> expected = new ArrayList<>(List.of("site"));
        expected.addAll(names(load(Map.of())));
        assertEquals(names(registry), expected);
    }

    @Test
    public void systemFileHidesAShippedName() throws IOException {
        Path system = file(line(DEFAULT).replace("nonthreadsafe", "threadsafe"));
        Registry registry = load(Map.of(), system);
        assertEquals(Collections.frequency(names(registry), DEFAULT), 1);
        assertEquals(registry.open(DEFAULT).name(), system + ":1");
    }

    @Test
    public void unreadableSystemFileIsAProblem() throws IOException {
        Path system = directory();
        Registry registry = load(Map.of(), system);
        assertEquals(registry.sources(), List.of(SHIPPED));
        assertEquals(registry.problems().toString(), "[" + system + ": cannot be read: it is a directory]");
    }

    @Test
    public void namedFileIsTheOnlyOne() throws IOException {
        Path named = Files.writeString(directory().resolve("a, ${sys:user.name} .conf"), line("named"));
        Registry registry = load(Map.of("DAT_OVERRIDE", named.toString()), file(line("site")));
        assertEquals(names(registry), List.of("named"));
        assertNotFound(() -> registry.open(DEFAULT), "the only file read, since DAT_OVERRIDE names it");
    }

    @Test
    public void namedFileMustBeReadable() throws IOException {
        Path directory = directory();
        String absent = directory.resolve("absent").toString();
        assertNotFound(() -> load(Map.of("DAT_OVERRIDE", absent)), absent, "DAT_OVERRIDE", "does not exist");
        assertNotFound(() -> load(Map.of("jdapl.conf", "")), "jdapl.conf is set but empty");
        assertNotFound(() -> load(Map.of("jdapl.conf", "a\0b")), "jdapl.conf is 'a\\u0000b', but must be a path");
        assertNotFound(() -> Registry.load(directory), "is a directory");
        assertNotFound(() -> Registry.load(Path.of("/dev/zero")), "larger than 16 MiB");
    }

    @Test
    public void namedFileMayBeInQuotes() throws IOException {
        assertEquals(names(load(Map.of("DAT_OVERRIDE", "\"" + file(line("named")) + "\"\r"))), List.of("named"));
        assertNotFound(() -> load(Map.of("DAT_OVERRIDE", "$NO_SUCH_VARIABLE/dat.conf")), "DAT_OVERRIDE", "is not set");
    }

    @Test
    public void otherSpellingsNameTheFileButStopNothing() throws IOException {
        String other = file(line("other")).toString();
        assertEquals(names(load(Map.of("dat.override", other))), List.of("other"));
        assertEquals(names(load(Map.of("JDAPL_CONF", other))), List.of("other"));
        assertEquals(
                names(load(Map.of(
                        "dat.override",
                        other,
                        "DAT_OVERRIDE",
                        file(line("usual")).toString()))),
                List.of("usual"));
        Registry registry = load(Map.of("JDAPL_CONF", other + ".absent"));
        assertEquals(registry.sources(), List.of(SHIPPED));
        assertContains(registry.problems().toString(), "JDAPL_CONF names: it does not exist");
    }

    @Test
    public void confDirIsATypedPath() throws IOException {
        Path file = file(line("site"));
        try {
            System.setProperty("JDAPL_CONF_DIR", "'" + file.getParent() + "' ");
            assertEquals(names(load(Map.of())), List.of("site"));
            System.setProperty("JDAPL_CONF_DIR", file.toString());
            assertContains(load(Map.of()).problems().toString(), "JDAPL_CONF_DIR is '" + file, "a directory");
            System.setProperty("jdapl.conf.dir", file.toString());
            assertNotFound(() -> load(Map.of()), "jdapl.conf.dir is '" + file, "a directory");
        } finally {
            System.clearProperty("JDAPL_CONF_DIR");
            System.clearProperty("jdapl.conf.dir");
        }
    }

    @Test
    public void loadWithNoDescriptorLeftIsAShortageThatPasses() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        assertEquals(
                Fixtures.run(
                        file(line("a")),
                        "sh",
                        "-c",
                        "ulimit -n 200 && exec \"$@\"",
                        "sh",
                        java,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Starved.class.getName()),
                "INSUFFICIENT_RESOURCES [a]");
    }

    @Test
    public void eachLoadReadsAfresh() throws IOException {
        Path file = file(line("old"));
        System.setProperty("jdapl.conf", file.toString());
        try {
            Registry before = Registry.load();
            Files.writeString(file, line("new"));
            assertEquals(Dat.open("new").name(), file + ":1");
            assertEquals(names(before), List.of("old"));
        } finally {
            System.clearProperty("jdapl.conf");
        }
    }

    @Test
    public void propertyComesBeforeVariable() throws Exception {
        assertEquals(listInNewJvm(file(line("variable")), "-Djdapl.conf=" + file(line("property"))), "[property]");
    }

    @Test
    public void listingPrintsNothingAndStartsNoLoggingOrProvider() throws Exception {
        Path log = directory().resolve("classes.log");
        assertEquals(listInNewJvm(file("a bad line\n" + line("a")), "-Xlog:class+load:file=" + log), "[a]");
        String loaded = Files.readString(log);
        assertContains(loaded, DatConf.class.getName());
        for (String unwanted : List.of("logging.LogFactory", "org.apache.logging", FakeProvider.class.getName())) {
            assertFalse(loaded.contains(unwanted), unwanted);
        }
    }

    private static String listInNewJvm(Path override, String option) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return Fixtures.run(
                override, java, option, "-cp", System.getProperty("java.class.path"), Lister.class.getName());
    }

    static final class Starved {
        private Starved() {}

        public static void main(String[] arguments) throws IOException {
            // The class path has directories, and a class cannot be read from one without a descriptor.
            Registry.load();
            expectThrows(DatException.class, () -> Registry.load(Path.of("/")));
            List<InputStream> held = new ArrayList<>();
            try {
                while (true) {
                    held.add(new FileInputStream("/dev/null"));
                }
            } catch (FileNotFoundException noneLeft) {
                System.out.print(
                        expectThrows(DatException.class, Registry::load).type());
            }
            for (InputStream each : held) {
                each.close();
            }
            System.out.print(" " + names(Registry.load()));
        }
    }

    static final class Lister {
        private Lister() {}

        public static void main(String[] arguments) {
            System.out.print(names(Registry.load()));
        }
    }
}
