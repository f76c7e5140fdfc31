package org.jdapl.tests;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testng.annotations.Test;

/** The table of settings against the sources. */
public final class SettingsTest {
    private static final Pattern NAME = Pattern.compile("\\b(J?DAPL_[A-Z_]+|DAT_OVERRIDE)\\b");
    private static final Pattern LITERAL = Pattern.compile("\"" + NAME + "\"");
    private static final Pattern WITH_DEFAULT = Pattern.compile("\\.number\\(" + LITERAL + ", (\\d+),");

    /** Named attributes, which only look like settings. */
    private static final Set<String> ATTRIBUTES = Set.of("JDAPL_LOCALITY", "JDAPL_REG_METHOD");

    @Test
    public void tableHasEachSettingAndNoOther() throws IOException {
        Set<String> read = new TreeSet<>(namesIn(LITERAL, sources()));
        read.addAll(namesIn(NAME, Files.readString(Path.of("../bin/jdapl"))));
        read.removeAll(ATTRIBUTES);
        assertEquals(documented().keySet().toString(), read.toString());
    }

    @Test
    public void tableHasTheDefaultsThatAreWrittenAsNumbers() throws IOException {
        Map<String, String> table = documented();
        List<MatchResult> reads = WITH_DEFAULT.matcher(sources()).results().toList();
        assertTrue(reads.size() > 10, "only " + reads.size());
        for (MatchResult read : reads) {
            assertEquals(table.get(read.group(1)).split("[ ;]", -1)[0], read.group(2), read.group(1));
        }
    }

    /** Returns each setting's default, as the table has it. */
    static Map<String, String> documented() throws IOException {
        Map<String, String> defaults = new TreeMap<>();
        for (String row : Files.readAllLines(Path.of("../docs/settings.md"))) {
            if (row.startsWith("| `")) {
                String[] cells = row.split(" \\| ", -1);
                namesIn(NAME, cells[0])
                        .forEach(name -> assertNull(defaults.put(name, cells[2]), name + " has two rows"));
            }
        }
        return defaults;
    }

    private static List<String> namesIn(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(found -> found.group(1)).toList();
    }

    private static String sources() throws IOException {
        StringBuilder all = new StringBuilder();
        try (DirectoryStream<Path> modules =
                Files.newDirectoryStream(Path.of(".."), "{registry,provider-*,messaging,tools}")) {
            for (Path module : modules) {
                try (Stream<Path> files = Files.walk(module.resolve("src/main/java"))) {
                    for (Path file : files.filter(Files::isRegularFile).toList()) {
                        all.append(Files.readString(file));
                    }
                }
            }
        }
        return all.toString();
    }
}
