package org.jdapl.tests;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.dat.spi.Provider;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.Test;

/** A provider in a jar of its own, built against {@code dat-api} alone. */
public final class OtherProviderTest {
    private static final Path SOURCES = Path.of("src/test/java/example/heap");

    @Test
    public void exampleRunsOnItWithNoProviderOfOurs() throws IOException, InterruptedException {
        try (Scratch scratch = new Scratch();
                Stream<Path> sources = Files.list(SOURCES)) {
            Path classes = scratch.directory().resolve("classes");
            Path jar = scratch.directory().resolve("heap.jar");
            run("javac", Stream.concat(Stream.of("-d", classes, "-cp", classPath(".*dat-api.*")), sources));
            Files.writeString(
                    Files.createDirectories(classes.resolve("META-INF/services"))
                            .resolve(Provider.class.getName()),
                    "example.heap.HeapProvider");
            run("jar", Stream.of("--create", "--file", jar, "-C", classes, "."));
            Path conf = Files.writeString(
                    scratch.directory().resolve("dat.conf"),
                    "ofa-v2-scif0-m u2.0 nonthreadsafe default libheap.so.1 heap.1.0 \"\" \"\"\n");

            Process hello = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-ea",
                            "-Djdapl.conf=" + conf,
                            "-cp",
                            jar + ":" + classPath(".*(dat-api|registry|/commons-).*"),
                            "../examples/HelloDat.java")
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try {
                assertEquals(
                        Background.call(() -> hello.inputReader(StandardCharsets.UTF_8)
                                        .lines()
                                        .toList())
                                .result(),
                        List.of("ESTABLISHED", "ESTABLISHED", "Hello over RDMA"));
                assertEquals(hello.waitFor(), 0);
            } finally {
                hello.destroyForcibly();
            }
        }
    }

    private static String classPath(String places) {
        return Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(place -> place.matches(places))
                .collect(Collectors.joining(":"));
    }

    private static void run(String tool, Stream<?> arguments) {
        assertEquals(
                ToolProvider.findFirst(tool)
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                arguments.map(Object::toString).toArray(String[]::new)),
                0,
                tool);
    }
}
