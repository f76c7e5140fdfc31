package org.jdapl.benchmarks;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A line of the table.
 *
 * @param other what ours is divided by, or null for a figure that stands alone
 * @param must the target for that ratio or figure, or NaN if there is none; likewise the aim
 */
record Row(
        String label,
        Unit unit,
        int size,
        Function<JdaplRunner, Measure> ours,
        @Nullable Function<JdaplRunner, Measure> other,
        double must,
        double aim) {
    boolean misses(double value) {
        return unit.moreIsBetter() ? value < must : value > must;
    }
}
