package org.jdapl.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A row's figures on one JDK, one for each round. */
final class Samples {
    final List<Double> ours = new ArrayList<>();
    final List<Double> others = new ArrayList<>();

    /** Returns ours divided by the other's within each round, or else ours. */
    List<Double> ratios() {
        return others.isEmpty()
                ? ours
                : IntStream.range(0, ours.size())
                        .mapToObj(round -> ours.get(round) / others.get(round))
                        .toList();
    }

    static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }
}
