package org.jdapl.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jdapl.benchmarks.programs.Jdk;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs jdapl and its peers in turn, round after round, and prints the table. */
@Command(
        name = "tests/bench",
        sortOptions = false,
        description = "Measures jdapl beside UCX, Aeron, libfabric, NIO, TCP and C DAPL.")
public final class Bench implements Callable<Integer> {
    /** With fewer, the slowest tests would get no turn. */
    private static final int MIN_TURNS = 10;

    @Option(names = "--guest", description = "Measure dtest and dtestcm on Soft-RoCE instead.")
    boolean guest;

    @Option(names = "--quick", description = "Only the main rows beside Aeron, once, in under a minute.")
    boolean quick;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "How often each program is started (default: 3, or 1 with --quick).")
    @Nullable
    Integer rounds;

    @Option(
            names = "--turns",
            paramLabel = "N",
            description = "The turns beside Aeron in each round; other tests take fewer (default: ${DEFAULT-VALUE}).")
    int turns = 300;

    @Option(
            names = "--only",
            paramLabel = "REGEX",
            description = "Only the rows whose measure, a comma, and peer contain this.")
    Pattern only = Pattern.compile("");

    @Option(names = "--jdk", paramLabel = "HOME", description = "Measure jdapl on this JDK too.")
    List<Path> moreJdks = new ArrayList<>();

    @Option(
            names = "--chart",
            paramLabel = "FILE",
            description = "Write a chart of channels beside Aeron, UCX and TCP, in SVG.")
    @Nullable
    Path chart;

    @Option(names = "--help", usageHelp = true, description = "Show this.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Jdk> jdks = new ArrayList<>(List.of(Jdk.at(Path.of(System.getProperty("java.home")))));
        for (Path home : moreJdks) {
            jdks.add(Jdk.at(home));
        }
        List<Row> rows = (guest ? Rows.inGuest() : quick ? Rows.quick() : Rows.onHost())
                .stream()
                        .filter(row ->
                                only.matcher(row.label() + ", " + row.peer()).find())
                        .toList();
        int count = rounds != null ? rounds : quick ? 1 : 3;
        if (rows.isEmpty()) {
            return refuse("--only matches no row");
        }
        if (count < 1 || turns < MIN_TURNS) {
            return refuse("--rounds must be at least 1, and --turns at least " + MIN_TURNS);
        }
        List<Line> lines =
                rows.stream().map(row -> Line.empty(row, jdks.size())).toList();
        for (int number = 1; number <= count; number++) {
            for (int i = 0; i < jdks.size(); i++) {
                System.err.println("round " + number + " of " + count + ", on "
                        + jdks.get(i).version());
                Round round = new Round(jdks.get(i), rows, turns);
                for (Line line : lines) {
                    line.turns().get(i).addAll(round.measure(line.row()));
                }
            }
        }

        System.out.print(Table.of(lines, jdks));
        if (chart != null) {
            Files.writeString(chart, Chart.of(lines));
        }
        return CommandLine.ExitCode.OK;
    }

    private static int refuse(String reason) {
        System.err.println("tests/bench: " + reason);
        return CommandLine.ExitCode.USAGE;
    }
}
