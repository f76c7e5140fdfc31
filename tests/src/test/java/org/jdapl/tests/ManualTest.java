package org.jdapl.tests;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testng.annotations.Test;

/** The manual's links lead somewhere, and its first pages quote real programs. {@code tests/manual} runs their commands. */
public final class ManualTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Path README = ROOT.resolve("README.md");
    private static final Path DOCS = ROOT.resolve("docs");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)\\s]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
    private static final Pattern ANY_BLOCK = Pattern.compile("(?ms)^ *```.*?```");
    private static final Pattern JAVA_BLOCK = Pattern.compile("(?s)```java\n(.*?)```");
    private static final Pattern SH_BLOCK = Pattern.compile("(?s)```sh\n(.*?)```");
    private static final Pattern EXAMPLE = Pattern.compile("(examples/\\w+\\.java)");

    @Test
    public void everyLinkLeadsToAFileAndAHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : readmeAnd(DOCS)) {
            for (String link : findAll(LINK, proseOf(page))) {
                String[] parts = link.split("#", 2);
                Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                if (!Files.exists(target)
                        || (parts.length == 2 && !anchorsOf(target).contains(parts[1]))) {
                    broken.add(ROOT.relativize(page) + ": " + link);
                }
            }
        }
        assertEquals(String.join("\n", broken), "");
    }

    @Test
    public void contentsListEveryPage() throws IOException {
        Path contents = DOCS.resolve("README.md");
        List<Path> unlisted = new ArrayList<>(readmeAnd(DOCS));
        unlisted.removeAll(List.of(README, contents));
        assertFalse(unlisted.isEmpty(), "there are no pages");
        findAll(LINK, proseOf(contents)).forEach(link -> unlisted.remove(DOCS.resolve(link)));
        assertEquals(unlisted.toString(), "[]");
    }

    @Test
    public void readmeAndTutorialQuoteOnlyProgramsThatTheyRun() throws IOException {
        for (Path page : readmeAnd(DOCS.resolve("tutorial"))) {
            String text = Files.readString(page);
            List<String> programs = new ArrayList<>();
            for (String example : findAll(EXAMPLE, String.join("", findAll(SH_BLOCK, text)))) {
                programs.addAll(unindented(Files.readString(ROOT.resolve(example))));
            }
            List<String> excerpts = findAll(JAVA_BLOCK, text);
            assertFalse(excerpts.isEmpty(), page + " quotes no program");
            for (String excerpt : excerpts) {
                assertTrue(
                        Collections.indexOfSubList(programs, unindented(excerpt)) >= 0,
                        page + " runs no example that has\n" + excerpt);
            }
        }
    }

    private static List<Path> readmeAnd(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return Stream.concat(
                            Stream.of(README),
                            files.filter(file -> file.toString().endsWith(".md")))
                    .toList();
        }
    }

    /** Makes the anchors as GitHub does. */
    private static List<String> anchorsOf(Path page) throws IOException {
        return findAll(HEADING, proseOf(page)).stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static String proseOf(Path page) throws IOException {
        return ANY_BLOCK.matcher(Files.readString(page)).replaceAll("");
    }

    private static List<String> findAll(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }

    private static List<String> unindented(String code) {
        return code.lines().map(String::strip).toList();
    }
}
