package org.jdapl.frameworks.netty.bench;

import java.util.List;
import java.util.stream.Stream;

/** The quartiles of at least one figure. */
record Quartiles(double lower, double median, double upper) {
    static Quartiles of(Stream<Double> figures) {
        List<Double> sorted = figures.sorted().toList();
        int count = sorted.size();
        return new Quartiles(sorted.get(count / 4), sorted.get(count / 2), sorted.get(count * 3 / 4));
    }
}
