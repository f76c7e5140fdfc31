package org.jdapl.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jdapl.benchmarks.programs.Distance;
import org.jdapl.benchmarks.programs.Turn;

/** A row with its turns, for each JDK. */
record Line(Row row, List<List<Turn>> turns) {
    static Line empty(Row row, int jdks) {
        return new Line(
                row, Stream.<List<Turn>>generate(ArrayList::new).limit(jdks).toList());
    }

    /** Returns the parts of this line, one for each distance at which it was measured. */
    List<Line> byDistance() {
        return Stream.of(Distance.values())
                .map(this::at)
                .filter(part -> !part.firstTurns().isEmpty())
                .toList();
    }

    /** Returns the turns of the first JDK that has any. */
    List<Turn> firstTurns() {
        return turns.stream().filter(some -> !some.isEmpty()).findFirst().orElse(List.of());
    }

    private Line at(Distance distance) {
        return new Line(
                row,
                turns.stream()
                        .map(all -> all.stream()
                                .filter(turn -> turn.distance() == distance)
                                .toList())
                        .toList());
    }

    /** Returns our time divided by the peer's within a turn, or else our own figure. */
    double ratio(Turn turn) {
        return row.peer().isEmpty() ? turn.ours() : turn.ours() / turn.peers();
    }

    /** Returns a quantile of some turns, of which there is at least one. */
    static double quantile(List<Turn> turns, ToDoubleFunction<Turn> figure, double fraction) {
        double[] sorted = turns.stream().mapToDouble(figure).sorted().toArray();
        return sorted[(int) Math.round(fraction * (sorted.length - 1))];
    }
}
