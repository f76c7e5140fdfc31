package org.jdapl.frameworks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jdapl.frameworks.harness.Table.Round;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs each program twice over, on the provider and on the JDK's, lets the two take turns, and prints the table. */
@Command(
        name = "tests/bench-programs",
        sortOptions = false,
        description = "Measures gRPC, Kafka and Spark on the NIO provider, beside the JDK's on loopback TCP.")
public final class Bench implements Callable<Integer> {
    /** Rows that share their JVMs. */
    private record Program<W extends Workload>(Workload.Starter<W> starter, List<Row<W>> rows) {
        Program<W> only(Pattern pattern) {
            return new Program<>(
                    starter,
                    rows.stream()
                            .filter(row -> pattern.matcher(row.label()).find())
                            .toList());
        }
    }

    private static final String CALLS = "gRPC unary calls of " + Grpc.MESSAGE_SIZE + " B, ";
    private static final String RECORDS = "Kafka records of " + Kafka.RECORD_SIZE + " B, ";
    private static final List<Program<?>> PROGRAMS = List.of(
            new Program<>(
                    Grpc::new,
                    List.of(
                            new Row<>(CALLS + "64 outstanding", grpc -> grpc.call(64, 200), 1e3, "k/s", 25),
                            new Row<>(CALLS + "one at a time", grpc -> grpc.call(1, 1000), 1e3, "k/s", 10))),
            new Program<>(
                    Kafka::new,
                    List.of(
                            new Row<>(RECORDS + "produced", Kafka::produce, 1e3, "k/s", 15),
                            new Row<>(RECORDS + "consumed", Kafka::consume, 1e3, "k/s", 10))),
            new Program<>(
                    Spark::new,
                    List.of(new Row<>("Spark shuffle between two executors", Spark::shuffle, 1e6, "MB/s", 15))));

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "The turns of each contender in a row, after the warm-up (default: ${DEFAULT-VALUE}).")
    int rounds = 15;

    @Option(
            names = "--starts",
            paramLabel = "N",
            description =
                    "How often the JVMs are started for such rounds. Each start compiles differently (default: ${DEFAULT-VALUE}).")
    int starts = 1;

    @Option(
            names = "--warm-up",
            paramLabel = "FACTOR",
            description =
                    "Multiplies the rounds of warm-up, for a machine on which the speeds still rise after them (default: ${DEFAULT-VALUE}).")
    double warmUp = 1;

    @Option(
            names = "--only",
            paramLabel = "REGEX",
            description = "Only the rows whose measure contains this, such as gRPC or consumed.")
    Pattern only = Pattern.compile("");

    @Option(names = "--jdk", paramLabel = "HOME", description = "Measure on this JDK too.")
    List<Path> moreJdks = new ArrayList<>();

    @Option(names = "--help", usageHelp = true, description = "Show this.")
    boolean help;

    private final Table table = new Table();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Program<?>> programs = PROGRAMS.stream()
                .<Program<?>>map(program -> program.only(only))
                .filter(program -> !program.rows().isEmpty())
                .toList();
        List<Path> jdks = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"))));
        moreJdks.forEach(jdk -> jdks.add(jdk.toAbsolutePath()));
        if (programs.isEmpty()) {
            return refuse("--only matches no row");
        }
        if (rounds < 1 || starts < 1 || warmUp < 0) {
            return refuse("--rounds and --starts must be at least 1, and --warm-up at least 0");
        }
        if (!jdks.stream().allMatch(jdk -> Files.exists(jdk.resolve("release")))) {
            return refuse("--jdk names a directory that is no JDK");
        }
        try {
            for (Program<?> program : programs) {
                for (Path jdk : jdks) {
                    for (int i = 0; i < starts; i++) {
                        measure(program, jdk);
                    }
                }
            }
        } finally {
            System.out.print(table.markdown());
        }
        return CommandLine.ExitCode.OK;
    }

    private <W extends Workload> void measure(Program<W> program, Path jdk) throws IOException, InterruptedException {
        String java = version(jdk);
        List<Runnable> results = new ArrayList<>();
        try (Jvms ourJvms = new Jvms(jdk, Jvms.Provider.JDAPL);
                Jvms theirJvms = new Jvms(jdk, Jvms.Provider.JDK)) {
            W ours = program.starter().start(ourJvms);
            W theirs = program.starter().start(theirJvms);
            for (Row<W> row : program.rows()) {
                for (int number = 1 - (int) (warmUp * row.warmUpRounds()); number <= rounds; number++) {
                    Round round = round(row, ours, theirs, number % 2 == 0);
                    System.err.printf(
                            "%s, on %s, %s: jdapl %s, TCP %s%n",
                            row.label(),
                            java,
                            number < 1 ? "warm-up" : "round " + number,
                            row.show(round.jdapl()),
                            row.show(round.tcp()));
                    if (number >= 1) {
                        results.add(() -> table.add(row, java, round));
                    }
                }
            }
            System.err.println(theirJvms.finish(theirs.stop()) + ", and " + ourJvms.finish(ours.stop()));
        }
        // A figure counts only now that the counters have shown what was measured.
        results.forEach(Runnable::run);
    }

    /** The order changes from round to round, so that a drift favours neither contender. */
    private static <W extends Workload> Round round(Row<W> row, W ours, W theirs, boolean oursFirst)
            throws IOException {
        double first = row.turn(oursFirst ? ours : theirs);
        double second = row.turn(oursFirst ? theirs : ours);
        return oursFirst ? new Round(first, second) : new Round(second, first);
    }

    private static String version(Path jdk) throws IOException {
        return Pattern.compile("JAVA_VERSION=\"([^\"]+)")
                .matcher(Files.readString(jdk.resolve("release")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private static int refuse(String reason) {
        System.err.println("tests/bench-programs: " + reason);
        return CommandLine.ExitCode.USAGE;
    }
}
