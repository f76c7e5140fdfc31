package org.jdapl.tests;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testng.annotations.Test;

/** The page on C DAPL's faults names only tests that exist. */
public final class CFaultsTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern NAMED_TEST = Pattern.compile("`([A-Z]\\w+)\\.(\\w+)`");

    @Test
    public void everyNamedTestExists() throws IOException {
        Map<String, String> sources = testSources();
        Matcher named = NAMED_TEST.matcher(Files.readString(ROOT.resolve("docs/contributing/c-fault-tests.md")));
        List<String> missing = new ArrayList<>();
        assertTrue(named.find(), "the page names no test");
        do {
            Pattern method = Pattern.compile("@Test.*\\s+(public )?void " + named.group(2) + "\\(");
            if (!method.matcher(sources.getOrDefault(named.group(1) + ".java", ""))
                    .find()) {
                missing.add(named.group());
            }
        } while (named.find());
        assertEquals(missing.toString(), "[]");
    }

    /** Other modules' tests are not on the class path, so this reads their sources. Files of one name are joined. */
    private static Map<String, String> testSources() throws IOException {
        Map<String, String> sources = new HashMap<>();
        try (Stream<Path> modules = Files.list(ROOT)) {
            for (Path tests : modules.map(module -> module.resolve("src/test/java"))
                    .filter(Files::isDirectory)
                    .toList()) {
                try (Stream<Path> files = Files.walk(tests)) {
                    for (Path file : files.filter(path -> path.toString().endsWith(".java"))
                            .toList()) {
                        sources.merge(file.getFileName().toString(), Files.readString(file), String::concat);
                    }
                }
            }
        }
        return sources;
    }
}
