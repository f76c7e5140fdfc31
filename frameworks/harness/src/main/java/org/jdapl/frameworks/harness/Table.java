package org.jdapl.frameworks.harness;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The rounds of each row on each JDK, and their summary in Markdown. */
final class Table {
    /** The speeds in two turns that followed each other. */
    record Round(double jdapl, double tcp) {
        double ratio() {
            return jdapl / tcp;
        }
    }

    private record Key(Row<?> row, String java) {}

    private final Map<Key, List<Round>> rounds = new LinkedHashMap<>();

    void add(Row<?> row, String java, Round round) {
        rounds.computeIfAbsent(new Key(row, java), key -> new ArrayList<>()).add(round);
    }

    String markdown() {
        StringBuilder text = new StringBuilder(
                "| Measure | Java | jdapl | TCP | jdapl's speed over TCP's |\n|---|---|---|---|---|\n");
        rounds.forEach((key, all) -> text.append(String.format(
                Locale.ROOT,
                "| %s | %s | %s | %s | %.2f (%.2f to %.2f; %d) |\n",
                key.row().label(),
                key.java(),
                key.row().show(quantile(all, Round::jdapl, 0.5)),
                key.row().show(quantile(all, Round::tcp, 0.5)),
                quantile(all, Round::ratio, 0.5),
                quantile(all, Round::ratio, 0.25),
                quantile(all, Round::ratio, 0.75),
                all.size())));
        return text.toString();
    }

    private static double quantile(List<Round> rounds, ToDoubleFunction<Round> figure, double fraction) {
        double[] sorted = rounds.stream().mapToDouble(figure).sorted().toArray();
        return sorted[(int) Math.round(fraction * (sorted.length - 1))];
    }
}
