package org.jdapl.benchmarks;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A line of the table.
 *
 * @param other what ours is divided by, or null for a figure that stands alone
 */
record Row(
        String label,
        Unit unit,
        int size,
        Function<JdaplRunner, Measure> ours,
        @Nullable Function<JdaplRunner, Measure> other) {}
