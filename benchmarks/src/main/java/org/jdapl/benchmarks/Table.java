package org.jdapl.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jdapl.benchmarks.programs.Distance;
import org.jdapl.benchmarks.programs.Jdk;
import org.jdapl.benchmarks.programs.Turn;

/** The results in Markdown, with a line for each distance at which a row was measured. */
final class Table {
    private Table() {}

    static String of(List<Line> lines, List<Jdk> jdks) {
        List<String> head = new ArrayList<>(List.of("Measure", "CPUs", "jdapl", "Beside"));
        jdks.forEach(jdk -> head.add("On " + jdk.version()));
        StringBuilder text =
                new StringBuilder(join(head)).append("|---".repeat(head.size())).append("|\n");
        for (Line line : lines) {
            List<Line> parts = line.byDistance();
            if (parts.isEmpty()) {
                System.err.println(
                        "The CPUs moved during every turn of: " + line.row().label());
            }
            parts.forEach(part -> text.append(join(cells(part))));
        }
        return text.toString();
    }

    private static List<String> cells(Line line) {
        Row row = line.row();
        List<Turn> first = line.firstTurns();
        Distance distance = first.get(0).distance();
        List<String> cells = new ArrayList<>(List.of(
                row.label(),
                distance == Distance.ANY ? "" : distance.name().toLowerCase(Locale.ROOT),
                row.unit().show(Line.quantile(first, Turn::ours, 0.5), row.size()),
                row.peer().isEmpty()
                        ? ""
                        : row.peer() + ", " + row.unit().show(Line.quantile(first, Turn::peers, 0.5), row.size())));
        line.turns().forEach(turns -> cells.add(turns.isEmpty() ? "" : summary(line, turns)));
        return cells;
    }

    private static String summary(Line line, List<Turn> turns) {
        double median = Line.quantile(turns, line::ratio, 0.5);
        if (line.row().peer().isEmpty()) {
            return line.row().unit().show(median, line.row().size());
        }
        return String.format(
                Locale.ROOT,
                "%.2f (%.2f to %.2f; %d)",
                median,
                Line.quantile(turns, line::ratio, 0.25),
                Line.quantile(turns, line::ratio, 0.75),
                turns.size());
    }

    private static String join(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
