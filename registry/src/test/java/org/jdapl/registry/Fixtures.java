package org.jdapl.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.RegistryEntry;
import org.testng.Assert.ThrowingRunnable;

/** What the registry's tests share. */
final class Fixtures {
    private Fixtures() {}

    static String line(String name) {
        return line(name, "libfake.so.2", "dev0 1");
    }

    static String line(String name, String library, String parameters) {
        return name + " u2.0 nonthreadsafe default " + library + " dapl.2.0 \"" + parameters + "\" \"\"\n";
    }

    static Registry registry(String text) {
        return registry(text.getBytes(UTF_8));
    }

    static Registry registry(byte[] content) {
        return new Registry(new ConfFiles(List.of(new DatConf("test.conf", content)), null, List.of()));
    }

    static List<String> names(Registry registry) {
        return registry.entries().stream().map(RegistryEntry::name).toList();
    }

    /** Returns a new directory, which goes with the rest of the build. */
    static Path directory() throws IOException {
        return Files.createTempDirectory(Path.of("target"), "test").toAbsolutePath();
    }

    static Path file(String text) throws IOException {
        return Files.writeString(directory().resolve("dat.conf"), text);
    }

    static void assertNotFound(ThrowingRunnable call, String... parts) {
        DatException failure = expectThrows(DatException.class, call);
        assertEquals(failure.type(), ReturnType.PROVIDER_NOT_FOUND);
        assertContains(failure.getMessage(), parts);
    }

    static void assertContains(String text, String... parts) {
        for (String part : parts) {
            assertTrue(text.contains(part), "no \"" + part + "\" in: " + text);
        }
    }

    /** Runs a program with DAT_OVERRIDE set, and returns both its output streams once it has succeeded. */
    static String run(Path override, String... command) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("DAT_OVERRIDE", override.toString());
        // The JVM announces these on standard error.
        builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertEquals(process.waitFor(), 0, output);
        return output;
    }
}
