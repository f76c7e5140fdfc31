package org.jdapl.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs jdapl and its peers in turn, round after round, and prints the table. */
@Command(
        name = "tests/bench",
        sortOptions = false,
        description = "Measures jdapl beside UCX, Aeron, libfabric, NIO and C DAPL.")
public final class Bench implements Callable<Integer> {
    @Option(names = "--guest", description = "Measure dtest and dtestcm on Soft-RoCE instead.")
    boolean guest;

    @Option(names = "--rounds", paramLabel = "N", description = "How often (default: ${DEFAULT-VALUE}).")
    int rounds = 5;

    @Option(
            names = "--only",
            paramLabel = "REGEX",
            description = "Only the rows whose measure, a comma, and peer contain this.")
    Pattern only = Pattern.compile("");

    @Option(names = "--jdk", paramLabel = "HOME", description = "Measure jdapl on this JDK too.")
    List<Path> moreJdks = new ArrayList<>();

    @Option(names = "--chart", paramLabel = "FILE", description = "Write a chart in SVG.")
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
        List<Line> lines = new ArrayList<>();
        for (Row row : guest ? Rows.inGuest() : Rows.onHost()) {
            String other = row.other() == null
                    ? ""
                    : row.other().apply(new JdaplRunner(jdks.get(0))).name();
            if (only.matcher(row.label() + ", " + other).find()) {
                lines.add(new Line(
                        row, other, jdks.stream().map(jdk -> new Samples()).toList()));
            }
        }
        if (lines.isEmpty() || rounds < 1) {
            System.err.println("tests/bench: --only and --rounds leave nothing to measure");
            return CommandLine.ExitCode.USAGE;
        }
        for (int round = 1; round <= rounds; round++) {
            System.err.println("round " + round + " of " + rounds);
            Round turn = new Round(!guest);
            for (Line line : lines) {
                for (int i = 0; i < jdks.size(); i++) {
                    turn.sample(
                            line.row(),
                            new JdaplRunner(jdks.get(i)),
                            line.samples().get(i));
                }
            }
        }
        System.out.print(Table.of(lines, jdks));
        if (chart != null) {
            Files.writeString(chart, Chart.of(lines));
        }
        return CommandLine.ExitCode.OK;
    }
}
