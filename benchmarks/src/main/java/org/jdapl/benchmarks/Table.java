package org.jdapl.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** The results in Markdown. */
final class Table {
    private Table() {}

    static String of(List<Line> lines, List<Jdk> jdks) {
        List<String> head = new ArrayList<>(List.of("Measure", "jdapl", "Beside"));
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
                            : line.otherName() + ", " + row.unit().show(Samples.median(first.others))));
            line.samples().forEach(samples -> cells.add(summary(samples.ratios())));
            text.append(join(cells));
        }
        return text.toString();
    }

    private static String summary(List<Double> values) {
        double median = Samples.median(values);
        return String.format(
                Locale.ROOT, "%.2f (%.2f to %.2f)", median, Collections.min(values), Collections.max(values));
    }

    private static String join(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
