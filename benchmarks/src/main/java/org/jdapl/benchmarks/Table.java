package org.jdapl.benchmarks;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** The results in Markdown. */
final class Table {
    private Table() {}

    static String of(List<Line> lines, List<Jdk> jdks) {
        List<String> head = new ArrayList<>(List.of("Measure", "jdapl", "Beside", "Must", "Aim"));
        jdks.forEach(jdk -> head.add("On " + jdk.version()));
        StringBuilder text =
                new StringBuilder(join(head)).append("|---".repeat(head.size())).append("|\n");
        String previous = "";
        for (Line line : lines) {
            Row row = line.row();
            Samples first = line.samples().get(0);
            boolean repeated = row.label().equals(previous);
            previous = row.label();
            List<String> cells = new ArrayList<>(List.of(
                    repeated ? "" : row.label(),
                    repeated ? "" : row.unit().show(Samples.median(first.ours)),
                    row.other() == null
                            ? ""
                            : line.otherName() + ", " + row.unit().show(Samples.median(first.others)),
                    target(row, row.must()),
                    target(row, row.aim())));
            line.samples().forEach(samples -> cells.add(verdict(row, samples.judged())));
            text.append(join(cells));
        }
        return text.toString();
    }

    private static String target(Row row, double value) {
        return Double.isNaN(value)
                ? ""
                : (row.unit().moreIsBetter() ? "≥ " : "≤ ")
                        + BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    private static String verdict(Row row, List<Double> values) {
        double median = Samples.median(values);
        return String.format(
                Locale.ROOT,
                "%.2f (%.2f to %.2f)%s",
                median,
                Collections.min(values),
                Collections.max(values),
                row.misses(median) ? " **missed**" : "");
    }

    private static String join(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
