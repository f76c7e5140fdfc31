package org.jdapl.frameworks.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The JVMs of one program, all on the same provider, with a directory for their files. Paths start at the root of the tree. */
final class Jvms implements AutoCloseable {
    enum Provider {
        JDAPL(
                List.of(Path.of("nio/target/jdapl-nio.jar").toAbsolutePath().toString()),
                List.of(
                        "-Djava.nio.channels.spi.SelectorProvider=org.jdapl.nio.JdaplSelectorProvider",
                        "-Djdapl.nio.summary=true")),
        JDK(List.of(), List.of());

        @SuppressWarnings("ImmutableEnumChecker")
        final List<String> jars;

        @SuppressWarnings("ImmutableEnumChecker")
        final List<String> flags;

        Provider(List<String> jars, List<String> flags) {
            this.jars = jars;
            this.flags = flags;
        }
    }

    static final String HOST = "127.0.0.1";
    private static final int LINES_SHOWN = 40;

    final Path jdk;
    final Provider provider;
    final Path directory;
    final Map<String, String> environment = new HashMap<>();

    private final List<Child> children = new ArrayList<>();
    private final List<Path> logs = new ArrayList<>();
    private final List<Path> logsWithCounters = new ArrayList<>();
    private boolean finished;

    Jvms(Path jdk, Provider provider) throws IOException {
        this.jdk = jdk;
        this.provider = provider;
        directory = Files.createTempDirectory("jdapl-programs");
    }

    /** Returns the classes and the jars of a module. */
    static List<String> classPath(String module) throws IOException {
        Path target = Path.of("frameworks", module, "target").toAbsolutePath();
        String jars = Files.readString(target.resolve("classpath")).strip();
        return List.of((target.resolve("classes") + File.pathSeparator + jars).split(File.pathSeparator));
    }

    /** Starts a main class of a module on the provider. */
    Child start(String name, String module, List<String> flags, String... mainAndArguments) throws IOException {
        List<String> classPath = new ArrayList<>(classPath(module));
        classPath.addAll(provider.jars);
        List<String> arguments = new ArrayList<>(
                List.of("-cp", String.join(File.pathSeparator, classPath), "-Djava.io.tmpdir=" + directory));
        arguments.addAll(provider.flags);
        arguments.addAll(flags);
        arguments.addAll(List.of(mainAndArguments));
        logsWithCounters.add(logOf(name));
        return launch(name, "java", arguments);
    }

    /** Runs a command of the JDK to its end, without the provider. */
    void prepare(String name, String tool, String... arguments) throws IOException, InterruptedException {
        launch(name, tool, List.of(arguments)).finish();
    }

    /** Adds the standard error of a JVM that one of these has started on the provider. */
    void adopt(Path log) {
        logs.add(log);
        logsWithCounters.add(log);
    }

    /** Once all JVMs have exited, proves by their counters that their payload went over jdapl, and returns a sentence on that. */
    String finish(long payload) throws IOException {
        String sentence = provider == Provider.JDAPL
                ? new Counters(logsWithCounters).requireMoved(payload)
                : payload / 1_000_000 + " MB went over TCP";
        finished = true;
        return sentence;
    }

    /** Kills what still runs and deletes the files. After a failure it first shows the ends of the logs. */
    @Override
    public void close() throws IOException {
        children.forEach(Child::kill);
        if (!finished) {
            for (Path log : logs) {
                List<String> lines = Files.readAllLines(log);
                System.err.println("==> " + log);
                lines.stream().skip(Math.max(0, lines.size() - LINES_SHOWN)).forEach(System.err::println);
            }
        }
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        }
    }

    private Child launch(String name, String tool, List<String> arguments) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(jdk.resolve("bin").resolve(tool).toString());
        builder.command().addAll(arguments);
        builder.environment().putAll(environment);
        Child child = new Child(
                name,
                builder.directory(directory.toFile())
                        .redirectError(logOf(name).toFile())
                        .start());
        children.add(child);
        logs.add(logOf(name));
        return child;
    }

    private Path logOf(String name) {
        return directory.resolve(name + ".log");
    }
}
