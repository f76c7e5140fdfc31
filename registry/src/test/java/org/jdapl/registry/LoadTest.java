package org.jdapl.registry;

import static org.jdapl.registry.Fixtures.assertContains;
import static org.jdapl.registry.Fixtures.assertNotFound;
import static org.jdapl.registry.Fixtures.directory;
import static org.jdapl.registry.Fixtures.file;
import static org.jdapl.registry.Fixtures.line;
import static org.jdapl.registry.Fixtures.names;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.commons.configuration2.MapConfiguration;
import org.jdapl.dat.spi.RegistryEntry;
import org.testng.annotations.Test;

public class LoadTest {
    private static final String SHIPPED = "classpath:org/jdapl/conf/dat.conf";
    private static final String DEFAULT = "ofa-v2-scif0-m";

    private static Registry load(Map<String, String> settings, Path... systemFiles) {
        return new Registry(ConfFiles.find(new MapConfiguration(settings), List.of(systemFiles)));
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
        assertNotFound(() -> load(Map.of("jdapl.conf", "a\0b")), "jdapl.conf is not a file name");
        assertNotFound(() -> Registry.load(directory), "is a directory");
        assertNotFound(() -> Registry.load(Path.of("/dev/zero")), "larger than 16 MiB");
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

    static final class Lister {
        private Lister() {}

        public static void main(String[] arguments) {
            System.out.print(names(Registry.load()));
        }
    }
}
