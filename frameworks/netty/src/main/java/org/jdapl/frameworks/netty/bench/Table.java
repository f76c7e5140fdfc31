package org.jdapl.frameworks.netty.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jdapl.frameworks.netty.Counters;

/** Collects the turns on one JDK, and shows them in Markdown. */
final class Table {
    private final Map<Row, List<Turn>> rows = new LinkedHashMap<>();

    void add(Row row, List<Turn> turns) {
        rows.computeIfAbsent(row, unused -> new ArrayList<>()).addAll(turns);
    }

    String markdown() {
        StringBuilder text = new StringBuilder("""
                | Row | Measure | Bytes moved | jdapl | TCP | jdapl ÷ TCP | Must be |
                |---|---|---|---|---|---|---|
                """);
        rows.forEach((row, turns) -> text.append(line(row, turns)).append('\n'));
        return text.toString();
    }

    static String line(Row row, List<Turn> turns) {
        Unit unit = row.unit();
        Quartiles score = Quartiles.of(turns.stream().map(unit::score));
        Counters counted = turns.stream().map(Turn::counted).reduce(Counters.ZERO, Counters::plus);
        return String.format(
                Locale.ROOT,
                "| `%s` | %s | %s | %s | %s | %s (%s to %s; %d) | %s |",
                row.name(),
                row.label(),
                unit == Unit.IDLE_PERCENT ? "" : Math.round(counted.movedPercent()) + "%",
                unit.show(Quartiles.of(turns.stream().map(Turn::ours)).median()),
                unit.show(Quartiles.of(turns.stream().map(Turn::tcp)).median()),
                unit.showScore(score.median()),
                unit.showScore(score.lower()),
                unit.showScore(score.upper()),
                turns.size(),
                verdict(row, score.median()));
    }

    private static String verdict(Row row, double score) {
        Double limit = row.limit();
        if (limit == null) {
            return "";
        }
        Unit unit = row.unit();
        boolean met = unit.moreIsBetter() ? score >= limit : score <= limit;
        return (unit.moreIsBetter() ? "at least " : "at most ") + unit.showScore(limit) + (met ? ": met" : ": MISSED");
    }
}
