package org.jdapl.frameworks.netty.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs Netty on the two providers in turn, round after round, and prints a table for each JDK. */
@Command(
        name = "tests/bench-nio",
        sortOptions = false,
        description = "Measures Netty's NIO transport on jdapl's provider beside the JDK's, which uses loopback TCP.")
public final class Bench implements Callable<Integer> {
    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "How often the JVMs are started (default: ${DEFAULT-VALUE}).")
    int rounds = 4;

    @Option(
            names = "--turns",
            paramLabel = "N",
            description = "The turns of a row in each round (default: ${DEFAULT-VALUE}).")
    int turns = 30;

    @Option(
            names = "--only",
            paramLabel = "REGEX",
            completionCandidates = RowNames.class,
            description = "Only the rows whose whole name matches: ${COMPLETION-CANDIDATES}.")
    Pattern only = Pattern.compile(".*");

    @Option(names = "--jdk", paramLabel = "HOME", description = "Measure on this JDK too.")
    List<Path> moreJdks = new ArrayList<>();

    @Option(
            names = "-J",
            paramLabel = "FLAG",
            description = "A flag for the JVMs of both contenders, as in -J-Djdapl.nio.ring.size=256K.")
    List<String> flags = new ArrayList<>();

    @Option(names = "--help", usageHelp = true, description = "Show this.")
    boolean help;

    static final class RowNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Row.ALL.stream().map(Row::name).iterator();
        }
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Row> rows = Row.ALL.stream()
                .filter(row -> only.matcher(row.name()).matches())
                .toList();
        if (rows.isEmpty()) {
            return refuse("--only matches no row");
        }
        if (rounds < 1 || turns < 1) {
            return refuse("--rounds and --turns must be at least 1");
        }
        List<Path> jdks = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"))));
        for (Path jdk : moreJdks) {
            if (!Files.isExecutable(jdk.resolve("bin/java"))) {
                return refuse(jdk + " has no bin/java");
            }
            jdks.add(jdk);
        }
        for (Path jdk : jdks) {
            System.out.printf(
                    "%nOn %s:%n%n%s", jdk.getFileName(), measure(jdk, rows).markdown());
        }
        return CommandLine.ExitCode.OK;
    }

    private Table measure(Path jdk, List<Row> rows) throws IOException, InterruptedException {
        Table table = new Table();
        for (int number = 1; number <= rounds; number++) {
            System.err.println("round " + number + " of " + rounds + ", on " + jdk.getFileName());
            try (Round round = new Round(jdk, flags)) {
                for (Row row : rows) {
                    List<Turn> taken = round.measure(row, turns);
                    System.err.println("  " + Table.line(row, taken));
                    table.add(row, taken);
                }
            }
        }
        return table;
    }

    private static int refuse(String reason) {
        System.err.println("tests/bench-nio: " + reason);
        return CommandLine.ExitCode.USAGE;
    }
}
