package org.jdapl.tests;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.Test;

/** The manual's links lead somewhere, and it quotes real programs and messages. {@code tests/manual} runs their commands. */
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
    private static final Pattern FIRST_COLUMN = Pattern.compile("(?m)^\\|([^|]*)");
    private static final Pattern CODE = Pattern.compile("`([^`]+)`");
    private static final Pattern JOIN_OF_LITERALS = Pattern.compile("\"\\s*\\+ \"");

    /** The messages that jdapl passes on from Linux and the JVM. */
    private static final String FOREIGN_MESSAGES =
            "Too many open files, Bad address, Illegal native access, SIGBUS, forward_copy_longs";

    /** What the snippets of the guides take for granted. */
    private static final String SNIPPET_CONTEXT = """
            import static org.jdapl.dat.EventType.*;
            import java.net.*; import java.nio.*; import java.nio.channels.*; import java.time.*; import java.util.*;
            import org.jdapl.channel.*; import org.jdapl.dat.*; import org.jdapl.nio.*;
            abstract class Snippets {
                Network network; ChannelListener listener; MessageChannel server; Deque<ByteBuffer> unsent;
                MessageHandler messageHandler; EventHandler eventHandler; Selector selector; IaAddress address;
                InterfaceAdapter adapter; ProtectionZone zone; EventDispatcher events; Endpoint endpoint;
                LocalMemoryRegion region, inbox; long offset, length, cookie, qualifier; Duration timeout; boolean running;
                abstract void handle(ByteBuffer request, ByteBuffer reply);
            """;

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

    @Test
    public void snippetsOfTheGuidesCompile() throws IOException {
        StringBuilder source = new StringBuilder(SNIPPET_CONTEXT);
        int count = 0;
        for (Path page : filesIn(DOCS.resolve("how-to"), ".md")) {
            for (String snippet : findAll(JAVA_BLOCK, Files.readString(page))) {
                source.append("void snippet" + count++ + "() throws Exception {\n" + snippet + "}\n");
            }
        }
        assertTrue(count > 0, "the guides have no snippets");
        try (Scratch scratch = new Scratch()) {
            Path file = Files.writeString(scratch.directory().resolve("Snippets.java"), source.append("}"));
            StringWriter text = new StringWriter();
            PrintWriter messages = new PrintWriter(text);
            int status = ToolProvider.findFirst("javac")
                    .orElseThrow()
                    .run(
                            messages,
                            messages,
                            "-proc:none",
                            "-cp",
                            System.getProperty("java.class.path"),
                            file.toString());
            assertEquals(status, 0, text.toString());
        }
    }

    @Test
    public void troubleshootingQuotesMessagesThatExist() throws IOException {
        StringBuilder sources = new StringBuilder(FOREIGN_MESSAGES);
        try (Stream<Path> modules = Files.list(ROOT)) {
            for (Path main : modules.map(module -> module.resolve("src/main/java"))
                    .filter(Files::isDirectory)
                    .toList()) {
                for (Path file : filesIn(main, ".java")) {
                    sources.append(
                            JOIN_OF_LITERALS.matcher(Files.readString(file)).replaceAll(""));
                }
            }
        }
        String firstColumns = String.join("\n", findAll(FIRST_COLUMN, proseOf(DOCS.resolve("how-to/troubleshoot.md"))));
        List<String> quoted = findAll(CODE, firstColumns).stream()
                .flatMap(message -> Stream.of(message.split(" ?\\.\\.\\. ?", -1)))
                .toList();
        assertFalse(quoted.isEmpty(), "the page quotes nothing");
        assertEquals(
                quoted.stream()
                        .filter(part -> sources.indexOf(part) < 0)
                        .toList()
                        .toString(),
                "[]");
    }

    private static List<Path> readmeAnd(Path directory) throws IOException {
        return Stream.concat(Stream.of(README), filesIn(directory, ".md").stream())
                .toList();
    }

    private static List<Path> filesIn(Path directory, String suffix) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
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
