package org.jdapl.registry;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.testng.SkipException;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Compares our listing with that of C's libdat2. Nothing is opened. */
public class SameAsCTest {
    private static final Path DEBIAN_CONF = Path.of("/etc/dat.conf");
    private static final String PREFIX = "listed ";

    private Path lister;

    @BeforeClass
    public void compileTheLister() throws Exception {
        if (!Stream.of(DEBIAN_CONF, Path.of("/usr/include/dat2/udat.h"), Path.of("/usr/bin/gcc"))
                .allMatch(Files::exists)) {
            assertFalse("true".equals(System.getenv("CI")), "CI lacks gcc, libdapl2 or libdapl-dev");
            throw new SkipException("needs gcc, libdapl2 and libdapl-dev, which tests/run installs");
        }
        lister = Fixtures.directory().resolve("list-providers");
        Path source = lister.resolveSibling("list-providers.c");
        try (InputStream in = SameAsCTest.class.getResourceAsStream("list-providers.c")) {
            Files.copy(in, source);
        }
        Fixtures.run(DEBIAN_CONF, "gcc", "-o", lister.toString(), source.toString(), "-ldat2");
    }

    @Test
    public void debiansFile() throws Exception {
        assertFalse(assertListedAlike(DEBIAN_CONF).isEmpty());
    }

    @Test
    public void randomFiles() throws Exception {
        for (int seed = 0; seed < 100; seed++) {
            assertListedAlike(Fixtures.file(RandomFile.of(new Random(seed)).text()));
        }
    }

    @Test
    public void oddValues() throws Exception {
        Map<String, List<String>> replacements = Map.of(
                "u2.0", List.of("u02.00", "u2.", "u.0", "u.", "2.0", "u2.0.1", "u2.x", "k2.0", "u10.11"),
                "nonthreadsafe", List.of("threadsafe!", "nonthreadsafety", "thread", ""),
                "default", List.of("defaults", "nondefault", "def"),
                "dapl.2.0", List.of("2.1.10", "dapl", "2.0", "a.b.2.0", "dapl.2.0.1", ".2.0", "dapl.2.", "dapl..0"),
                "\"\"", List.of("bare", "\"\" ninth", "\"\"# comment", "a\\\"b", "a\"b"));
        StringBuilder text = new StringBuilder(Fixtures.line("n".repeat(255)) + Fixtures.line("n".repeat(256)));
        new TreeMap<>(replacements).forEach((usual, odd) -> {
            for (String value : odd) {
                text.append(Fixtures.line("at" + text.length()).replace(usual, value));
            }
        });
        assertFalse(assertListedAlike(Fixtures.file(text.toString())).isEmpty());
    }

    private List<String> assertListedAlike(Path file) throws Exception {
        List<String> inC = Fixtures.run(file, lister.toString())
                .lines()
                .filter(line -> line.startsWith(PREFIX))
                .toList();
        List<String> ours = Registry.load(file).entries().stream()
                .map(e -> PREFIX + e.majorVersion() + "." + e.minorVersion() + " " + e.isThreadSafe() + " " + e.name())
                .toList();
        assertEquals(ours, inC, file.toString());
        return inC;
    }
}
